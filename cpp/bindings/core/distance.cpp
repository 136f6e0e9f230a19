#include <covey/distance/metrics.hpp>
#include <covey/distance/pairwise.hpp>

#include "tables.hpp"

namespace covey::bindings {
namespace {

py::tuple column_ranges(const Strided<double>& numbers) {
    const Table table{.numbers = cells_of(numbers)};
    Columns columns = without_gil([&] { return measure_columns(table); });
    return py::make_tuple(to_numpy(std::move(columns.low)), to_numpy(std::move(columns.high)));
}

using Between = Dissimilarity::Owner (*)(const Table&, const Table&, const Columns&, Run&);

template <Between MakeDistances>
Dissimilarity::Owner distances_between(const EncodedTable& rows,
                                       const std::optional<EncodedTable>& cols,
                                       std::vector<double> low, std::vector<double> high,
                                       Indices levels, std::vector<double> weights,
                                       const std::optional<Array<Index>>& order,
                                       const Control& control) {
    const Columns columns{std::move(low), std::move(high), std::move(levels), std::move(weights)};
    Table from = table_of(rows);
    if (order) from.order = span_of(*order);
    const Table to = cols ? table_of(*cols) : Table{};
    return without_gil([&] {
        Run run(control);
        return MakeDistances(from, cols ? to : from, columns, run);
    });
}

Dissimilarity::Owner stored_distances(const py::array& matrix) {
    return with_entries(matrix, [](const auto& typed) {
        return precomputed(typed.data(), typed.shape(0), typed.shape(1));
    });
}

void write_distances(const Dissimilarity& distances, const py::array& out, const Control& control) {
    require(out.size() == distances.rows() * distances.cols(), "the output has the wrong size");
    with_entries(out, [&](auto typed) {
        auto* entries = typed.mutable_data();
        Run run(control);
        without_gil([&] { write_matrix(distances, entries, run); });
    });
}

const Section distance_section([](py::module_& module) {
    const py::class_<Dissimilarity> opaque(module, "Dissimilarity", py::module_local());
    const py::dict between;
    const py::dict takes_mixed;
    for_each_listed<Metrics>([&]<class Item>(Item) {
        using Metric = typename Item::type;
        between[Metric::name] = py::cpp_function(&distances_between<&table_distance<Metric>>);
        takes_mixed[Metric::name] = Metric::scaling == Scaling::range;
    });
    module.attr("table_distances") = between;
    module.attr("metric_takes_mixed") = takes_mixed;
    module.def("column_ranges", &column_ranges, "numbers"_a);
    module.def("precomputed", &stored_distances, "matrix"_a, py::keep_alive<0, 1>());
    module.def("write_distances", &write_distances, "distances"_a, "out"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
