#include <covey/support/finite.hpp>
#include <covey/support/row_major.hpp>

#include "binding.hpp"

namespace covey::bindings {
namespace {

bool matrix_is_finite(const py::array& rows, const Control& control) {
    return with_matrix(rows, [&](const auto& view) {
        return without_gil([&] {
            Run run(control);
            return all_finite(Input(view).points(), run);
        });
    });
}

py::array transposed(const py::array& columns, const Control& control) {
    return with_matrix(columns, [&]<class T>(const MatrixView<T>& view) -> py::array {
        Array<T> rows({view.cols(), view.rows()});
        T* const out = rows.mutable_data();
        without_gil([&] {
            Run run(control);
            copy_to_rows(Points<T>{view.data(), view.rows(), view.cols()}, out, run);
        });
        return rows;
    });
}

const Section support_section([](py::module_& module) {
    module.def("all_finite", &matrix_is_finite, "rows"_a, "control"_a);
    module.def("transposed", &transposed, "columns"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
