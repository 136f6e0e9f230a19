// The distinct rows of a table, in single precision and free of its offset and unit.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include <covey/support/random.hpp>

namespace covey::ensemble {

struct DistinctRows {
    Matrix<float> rows;
    /// The length in the table that is 1 in `rows`.
    double unit = 1;
    /// The distinct row of each row of the table; -1 if it has no weight.
    Labels place;
};

/// Each column's median, from a few hundred rows. Around it floats are finest, whatever the strays.
inline Eigen::RowVectorXd rough_medians(const Points<double>& points) {
    const Index stride = 1 + points.rows / 256;
    Eigen::RowVectorXd medians(points.cols);
    std::vector<double> values((points.rows + stride - 1) / stride);
    for (Index c = 0; c < points.cols; ++c) {
        for (Index i = 0; i < std::ssize(values); ++i) values[i] = points.row(i * stride)[c];
        const auto middle = values.begin() + std::ssize(values) / 2;
        std::nth_element(values.begin(), middle, values.end());
        medians[c] = *middle;
    }
    return medians;
}

inline DistinctRows distinct_rows(const Points<double>& points) {
    const Eigen::RowVectorXd origin = rough_medians(points);
    const double extent = (points.matrix().rowwise() - origin).cwiseAbs().maxCoeff();
    require(extent < 1e150, "the values are too large: their squares overflow");
    DistinctRows distinct{.rows = Matrix<float>(points.rows, points.cols),
                          .unit = extent > 0 ? extent : 1,
                          .place = Labels(points.rows, -1)};
    Labels slots(std::bit_ceil(static_cast<std::size_t>(2 * points.rows)), -1);
    Label count = 0;
    for (Index i = 0; i < points.rows; ++i) {
        if (points.weight(i) == 0) continue;
        auto row = distinct.rows.row(count);
        row = ((points.matrix().row(i) - origin) / distinct.unit).cast<float>();
        std::uint64_t hash = 0;
        // Adding zero turns -0 into +0.
        for (const float value : row)
            hash = hash * 1000003 + std::bit_cast<std::uint32_t>(value + 0.0F);
        std::size_t slot = mix_bits(hash) & (slots.size() - 1);
        while (slots[slot] >= 0 && distinct.rows.row(slots[slot]) != row) {
            slot = (slot + 1) & (slots.size() - 1);
        }
        if (slots[slot] < 0) slots[slot] = count++;
        distinct.place[i] = slots[slot];
    }
    distinct.rows.conservativeResize(count, Eigen::NoChange);
    return distinct;
}

}  // namespace covey::ensemble
