#include <covey/methods/auto/holes.hpp>
#include <covey/methods/auto/prepare.hpp>

#include "tables.hpp"

namespace covey::bindings {
namespace {

bool prepare_rows(const EncodedTable& encoded, const Array<double>& center,
                  const Array<double>& width, const OptionalWeights& gain,
                  const std::vector<Array<double>>& indicators, const py::array& out,
                  const Control& control) {
    automatic::Recipe recipe{span_of(center), span_of(width), weights_of(gain), {}};
    for (const Array<double>& cells : indicators) recipe.indicators.emplace_back(view_of(cells));
    const Table table = table_of(encoded);
    require(out.size() == table.rows() * recipe.cols(), "the output has the wrong size");
    return with_entries(out, [&](auto typed) {
        auto* const entries = typed.mutable_data();
        Run run(control);
        return without_gil([&] { return automatic::write_prepared(table, recipe, entries, run); });
    });
}

void fill_holes_in_place(const py::array& rows, const Array<double>& prototypes,
                         const Control& control) {
    const Matrix<double> copy = view_of(prototypes);
    with_entries(rows, [&](auto typed) {
        require(typed.shape(1) == copy.cols(), "the prototypes must be as wide as the rows");
        auto* const entries = typed.mutable_data();
        const Index count = typed.shape(0);
        Run run(control);
        without_gil([&] { automatic::fill_holes(entries, count, copy, run); });
    });
}

const Section prepare_section([](py::module_& module) {
    module.def("prepare_rows", &prepare_rows, "encoded"_a, "center"_a, "width"_a, "gain"_a,
               "indicators"_a, "out"_a, "control"_a);
    module.def("fill_holes", &fill_holes_in_place, "rows"_a, "prototypes"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
