// Tables that consist of a few rows, repeated.
#pragma once

#include <map>

#include <covey/kmeans/seeding.hpp>

namespace covey {

/// The distinct rows if there are at most `most` and each occurs more than once; else none. Such
/// groups have no spread, so no index can measure them, and none is needed.
inline Matrix<double> repeated_rows(const Points<double>& points, Index most) {
    const auto before = [&](Index a, Index b) {
        return std::lexicographical_compare(points.row(a), points.row(a) + points.cols,
                                            points.row(b), points.row(b) + points.cols);
    };
    std::map<Index, Index, decltype(before)> counts(before);
    for (Index i = 0; i < points.rows; ++i) {
        ++counts[i];
        if (std::ssize(counts) > most) return {};
    }
    std::vector<Index> rows;
    for (const auto& [row, count] : counts) {
        if (count < 2 && counts.size() > 1) return {};
        rows.push_back(row);
    }
    return copy_rows(points, rows);
}

}  // namespace covey
