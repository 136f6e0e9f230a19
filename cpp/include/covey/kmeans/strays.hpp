// Rows so far from everything that they would draw centres, or bend axes, towards themselves.
#pragma once

#include <covey/distance/squared.hpp>
#include <covey/support/quantile.hpp>

namespace covey {

/// Fewer rows than this are strays rather than a group, unless the other groups are as small.
inline constexpr Index least_group_rows = 5;

/// Marks the rows that have hardly any other row within the diameter of the bulk of the data. A
/// small group is safe however far away it is, because its rows are near each other.
inline Mask find_strays(const Points<double>& points, Run& run) {
    Mask strays(points.rows);
    if (points.rows < 4 * least_group_rows) return strays;

    const Index stride = (points.rows / 128) | 1;
    std::vector<double> middle(points.cols);
    std::vector<WeightedValue> items;
    for (Index c = 0; c < points.cols; ++c) {
        items.clear();
        for (Index i = 0; i < points.rows; i += stride)
            items.push_back({points.row(i)[c], points.weight(i)});
        middle[c] = weighted_quantile(items, 0.5);
    }
    std::vector<double> from_middle(points.rows);
    items.clear();
    for (Index i = 0; i < points.rows; ++i) {
        from_middle[i] = squared_distance(points.row(i), middle.data(), points.cols);
        if (from_middle[i] > 0) items.push_back({from_middle[i], points.weight(i)});
    }
    if (items.empty()) return strays;
    const double squared_radius = weighted_quantile(items, 0.9) * (1 + 1e-6);

    run.for_blocks(points.rows, 1024, [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
            if (from_middle[i] <= squared_radius) continue;
            Index near = 0;
            for (Index other = 0; other < points.rows && near < least_group_rows; ++other) {
                near += static_cast<Index>(squared_distance(points.row(i), points.row(other),
                                                            points.cols) <= 4 * squared_radius);
            }
            strays[i] = static_cast<std::uint8_t>(near < least_group_rows);
        }
    });
    return strays;
}

}  // namespace covey
