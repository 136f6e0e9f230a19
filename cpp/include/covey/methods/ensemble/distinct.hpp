// The distinct rows of a table, in single precision and free of its offset and unit.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include <covey/distance/frame.hpp>
#include <covey/support/random.hpp>

namespace covey::ensemble {

struct DistinctRows {
    Matrix<float> rows;
    /// The length in the table that is 1 in `rows`.
    double unit = 1;
    /// The distinct row of each row of the table; -1 if it has no weight.
    Labels place;
};

inline DistinctRows distinct_rows(const Points<double>& points) {
    // Around this origin floats are finest, whatever the strays.
    const std::vector<double> origin = Frame(points).origin;
    const Index cols = points.cols;
    std::vector<double> extents(cols);
    for (Index i = 0; i < points.rows; ++i) {
        for (Index c = 0; c < cols; ++c)
            extents[c] = std::max(extents[c], std::abs(points.row(i)[c] - origin[c]));
    }
    const double extent = std::ranges::max(extents);
    require(extent < 1e150, "the values are too large: their squares overflow");
    DistinctRows distinct{.rows = Matrix<float>(points.rows, points.cols),
                          .unit = extent > 0 ? extent : 1,
                          .place = Labels(points.rows, -1)};
    Labels slots(std::bit_ceil(static_cast<std::size_t>(4 * points.rows)), -1);
    std::vector<std::uint64_t> factors(cols);
    for (Index c = 0; c < cols; ++c) factors[c] = mix_bits(c + 1);
    Label count = 0;
    for (Index i = 0; i < points.rows; ++i) {
        if (points.weight(i) == 0) continue;
        float* row = &distinct.rows(count, 0);
        std::uint64_t hash = 0;
        for (Index c = 0; c < cols; ++c) {
            // Adding zero turns -0 into +0.
            row[c] = static_cast<float>((points.row(i)[c] - origin[c]) / distinct.unit) + 0.0F;
            hash += std::bit_cast<std::uint32_t>(row[c]) * factors[c];
        }
        std::size_t slot = mix_bits(hash) & (slots.size() - 1);
        while (slots[slot] >= 0 && !std::equal(row, row + cols, &distinct.rows(slots[slot], 0)))
            slot = (slot + 1) & (slots.size() - 1);
        if (slots[slot] < 0) slots[slot] = count++;
        distinct.place[i] = slots[slot];
    }
    distinct.rows.conservativeResize(count, Eigen::NoChange);
    return distinct;
}

}  // namespace covey::ensemble
