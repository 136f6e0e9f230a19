// The full table of distances from rows to centres, in the rows' own precision.
#pragma once

#include <covey/distance/tile.hpp>

namespace covey {

/// Writes the Euclidean distance from row i to centre j to `out[i * centers.rows() + j]`.
template <class T>
void center_distances(const Points<T>& points, const Matrix<double>& centers, T* out, Run& run) {
    require(centers.cols() == points.cols, "the centres must have as many columns as the points");
    constexpr Index lanes = simd::lanes<T>;
    constexpr Index group = 8;
    const Index count = centers.rows();
    const Index cols = points.cols;
    // One vector holds the same column of several centres.
    std::vector<T> panel((count + lanes - 1) / lanes * lanes * cols);
    for (Index j = 0; j < count; ++j) {
        for (Index c = 0; c < cols; ++c) {
            panel[(j / lanes * cols + c) * lanes + j % lanes] = static_cast<T>(centers(j, c));
        }
    }
    run.for_blocks(points.rows, rows_per_task(cols * count / 4), [&](Index begin, Index end, int) {
        for (Index first = begin; first < end; first += group) {
            std::array<const T*, group> rows;
            for (Index r = 0; r < group; ++r) rows[r] = points.row(std::min(first + r, end - 1));
            for (Index j = 0; j < count; j += lanes) {
                std::array<simd::Vector<T>, group> sums{};
                for (Index c = 0; c < cols; ++c) {
                    const auto column = simd::load(&panel[j * cols + c * lanes]);
#pragma GCC unroll 8
                    for (Index r = 0; r < group; ++r) {
                        const auto difference = column - rows[r][c];
                        sums[r] += difference * difference;
                    }
                }
#pragma GCC unroll 8
                for (Index r = 0; r < group; ++r) {
                    if (first + r >= end) break;
                    const auto distances = simd::sqrt(sums[r]);
                    T* const to = out + (first + r) * count + j;
                    if (j + lanes <= count) {
                        simd::store(to, distances);
                        continue;
                    }
                    for (Index lane = 0; lane < lanes - 1; ++lane) {
                        if (j + lane < count) to[lane] = distances[lane];
                    }
                }
            }
        }
    });
}

}  // namespace covey
