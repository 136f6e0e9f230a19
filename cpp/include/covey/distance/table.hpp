// A table of numbers and categories, and what a metric needs to know about its columns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <covey/support/matrix.hpp>

namespace covey {

/// A view of a matrix in any layout. It owns nothing.
template <class T>
struct Cells {
    const T* data = nullptr;
    Index rows = 0;
    Index cols = 0;
    Index row_step = 0;
    Index col_step = 0;

    Cells() = default;
    Cells(const T* data, Index rows, Index cols, Index row_step, Index col_step)
        : data(data), rows(rows), cols(cols), row_step(row_step), col_step(col_step) {}
    template <class Derived>
    Cells(const Eigen::DenseBase<Derived>& matrix)
        : Cells(matrix.derived().data(), matrix.rows(), matrix.cols(), matrix.derived().rowStride(),
                matrix.derived().colStride()) {}

    [[nodiscard]] bool contiguous() const { return col_step == 1 && row_step == cols; }
    T operator()(Index i, Index j) const { return data[i * row_step + j * col_step]; }
};

struct Table {
    /// NaN is a missing cell. Ordered categories go here as their ranks.
    Cells<double> numbers = {};
    /// Categories, numbered from 0. A negative code is a missing cell, except `unseen`.
    Cells<std::int32_t> codes = {};

    /// If it is not empty, the table consists of these rows.
    std::span<const Index> order = {};

    /// The code of a value that is known to be none of the column's levels.
    static constexpr std::int32_t unseen = -2;

    [[nodiscard]] Index rows() const { return order.empty() ? stored_rows() : std::ssize(order); }
    [[nodiscard]] Index stored_rows() const { return numbers.cols > 0 ? numbers.rows : codes.rows; }
    [[nodiscard]] Index stored_row(Index i) const { return order.empty() ? i : order[i]; }

    void check() const {
        require(numbers.cols == 0 || codes.cols == 0 || numbers.rows == codes.rows,
                "the numbers and the codes must have the same number of rows");
        for (const Index i : order)
            require(i >= 0 && i < stored_rows(), "the order lists no such row");
    }
};

struct Columns {
    /// The least and greatest value of each number column.
    std::vector<double> low = {};
    std::vector<double> high = {};
    /// How many levels each code column has.
    std::vector<Index> levels = {};
    /// The weight of each number column, then of each code column; empty means that all are 1.
    std::vector<double> weights = {};
};

/// Widens `low` and `high` by `count` values that belong to `cols` columns in turn.
inline void widen_ranges(const double* values, Index count, Index cols, double* low, double* high) {
    // Several short rows side by side fill the vectors.
    const Index period = cols * ((31 + cols) / cols);
    std::vector<double> least(period, infinity);
    std::vector<double> most(period, -infinity);
    for (Index begin = 0; begin < count; begin += period) {
        for (Index j = 0; j < std::min(period, count - begin); ++j) {
            const double value = values[begin + j];
            least[j] = value < least[j] ? value : least[j];
            most[j] = value > most[j] ? value : most[j];
        }
    }
    for (Index j = 0; j < period; ++j) {
        low[j % cols] = std::min(low[j % cols], least[j]);
        high[j % cols] = std::max(high[j % cols], most[j]);
    }
}

inline Columns measure_columns(const Table& table) {
    table.check();
    const Cells<double> numbers = table.numbers;
    Columns columns{.low = std::vector(numbers.cols, infinity),
                    .high = std::vector(numbers.cols, -infinity),
                    .levels = std::vector<Index>(table.codes.cols)};
    if (numbers.cols > 0 && numbers.contiguous()) {
        widen_ranges(numbers.data, numbers.rows * numbers.cols, numbers.cols, columns.low.data(),
                     columns.high.data());
    } else {
        std::vector<double> copy(numbers.row_step == 1 ? 0 : numbers.rows);
        for (Index j = 0; j < numbers.cols; ++j) {
            for (Index i = 0; i < std::ssize(copy); ++i) copy[i] = numbers(i, j);
            const double* column = copy.empty() ? numbers.data + j * numbers.col_step : copy.data();
            widen_ranges(column, numbers.rows, 1, &columns.low[j], &columns.high[j]);
        }
    }
    for (Index j = 0; j < table.codes.cols; ++j) {
        for (Index i = 0; i < table.codes.rows; ++i) {
            columns.levels[j] = std::max(columns.levels[j], Index{table.codes(i, j)} + 1);
        }
    }
    return columns;
}

/// How a metric wants its numbers.
enum class Scaling {
    none,
    /// Each column over its range. Only these metrics take categories and missing cells.
    range,
    /// Each row at length 1. A row of zeros becomes a row of NaN.
    unit_length,
};

}  // namespace covey
