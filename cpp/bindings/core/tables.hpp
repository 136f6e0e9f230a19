// An encoded table from NumPy, in any memory layout.
#pragma once

#include <covey/distance/table.hpp>

#include "binding.hpp"

namespace covey::bindings {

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

inline Table table_of(const EncodedTable& table) {
    return {cells_of(table.first), cells_of(table.second)};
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

}  // namespace covey::bindings
