#include <covey/support/finite.hpp>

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

const Section support_section([](py::module_& module) {
    module.def("all_finite", &matrix_is_finite, "rows"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
