#include <covey/distance/metrics.hpp>
#include <covey/distance/pairwise.hpp>

#include "binding.hpp"

namespace covey::bindings {
namespace {

/// An array in any layout.
template <class T>
using Strided = py::array_t<T, py::array::forcecast>;
using EncodedTable = std::pair<Strided<double>, Strided<std::int32_t>>;

template <class T>
Cells<T> cells_of(const Strided<T>& array) {
    require(array.ndim() == 2, "expected a two-dimensional array");
    constexpr auto size = static_cast<Index>(sizeof(T));
    return {array.data(), array.shape(0), array.shape(1), array.strides(0) / size,
            array.strides(1) / size};
}

Table table_of(const EncodedTable& table) {
    return {cells_of(table.first), cells_of(table.second)};
}

py::tuple column_ranges(const Strided<double>& numbers) {
    const Table table{.numbers = cells_of(numbers)};
    Columns columns = without_gil([&] { return measure_columns(table); });
    return py::make_tuple(to_numpy(std::move(columns.low)), to_numpy(std::move(columns.high)));
}

Dissimilarity::Owner distances_between(const std::string& metric, const EncodedTable& rows,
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
        return metric_named(metric).between(from, cols ? to : from, columns, run);
    });
}

template <class T>
using Contiguous = py::array_t<T, py::array::c_style>;

/// Calls `use` with the memory of a matrix that needs no conversion.
template <class Use>
auto with_entries(const py::array& matrix, Use use) {
    require(matrix.ndim() == 2, "expected a two-dimensional array");
    if (py::isinstance<Contiguous<float>>(matrix)) return use(Contiguous<float>(matrix));
    require(py::isinstance<Contiguous<double>>(matrix), "expected a C-ordered array of floats");
    return use(Contiguous<double>(matrix));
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
    py::dict takes_mixed;
    for (const NamedMetric& metric : metrics) {
        takes_mixed[py::str(metric.name)] = metric.scaling == Scaling::range;
    }
    module.attr("metric_takes_mixed") = takes_mixed;
    module.def("column_ranges", &column_ranges, "numbers"_a);
    module.def("table_distance", &distances_between, "metric"_a, "rows"_a, "cols"_a, "low"_a,
               "high"_a, "levels"_a, "weights"_a, "order"_a, "control"_a);
    module.def("precomputed", &stored_distances, "matrix"_a, py::keep_alive<0, 1>());
    module.def("write_distances", &write_distances, "distances"_a, "out"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
