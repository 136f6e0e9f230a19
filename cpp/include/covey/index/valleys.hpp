// How clearly each cluster stands apart: the depth of the valley in the density between it and its
// least separated neighbour, less what chance could explain. Unlike a likelihood it assumes no
// distribution, and unlike a ratio of variances it does not fade with the number of columns.
#pragma once

#include <covey/distance/tile_scores.hpp>
#include <covey/kmeans/strays.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey {

struct Valleys {
    /// Per cluster: 1 if an empty gap surrounds it, 0 or less if some neighbour runs into it.
    std::vector<double> depths;
    /// Per cluster, the neighbour across that shallowest valley.
    std::vector<Index> weakest;
    /// Clusters of a few leftover rows. They count for nothing.
    Mask negligible;
    /// The sum of the other clusters' depths: the number of clusters that stand clear.
    double score = 0;

    [[nodiscard]] Index clusters() const { return std::ranges::count(negligible, 0); }
};

/// A cluster's rows, with the weight of a typical one: the unit in which its counts vary by chance.
struct Members {
    Labels rows;
    double weight = 0;
    double unit = 0;

    [[nodiscard]] double effective_rows() const { return weight > 0 ? weight / unit : 0; }
};

inline std::vector<Members> members_of(const Points<double>& points, const Labels& labels,
                                       Index clusters) {
    std::vector<Members> members(clusters);
    for (Members& own : members) own.rows.reserve(2 * points.rows / clusters);
    const double per_mean = static_cast<double>(points.rows) / points.total_weight();
    for (Index i = 0; i < points.rows; ++i) {
        Members& own = members[labels[i]];
        const double weight = points.weight(i) * per_mean;
        own.rows.push_back(static_cast<Label>(i));
        own.weight += weight;
        own.unit += weight * weight;
    }
    for (Members& own : members) own.unit = own.weight > 0 ? own.unit / own.weight : 1;
    return members;
}

/// The depth of a valley that holds the weight `middle`, between peaks that hold `own` and `other`.
inline double valley_depth(double own, double middle, double other, double unit) {
    // 1.5 standard errors; a count under a triangular window has 2/3 of its mean as variance.
    constexpr double caution = 1.2;
    const double peak = std::sqrt(own * other);
    if (!(peak > 0)) return -1;
    const double chance = caution * std::sqrt(unit * (middle + unit)) / std::min(own, peak);
    return std::max(-1.0, 1 - middle / peak - chance);
}

/// Fills in the score, once the depths are known.
inline void total_valleys(Valleys& valleys, const std::vector<Members>& members) {
    double total = 0;
    for (const Members& own : members) total += own.weight;
    const double small = total / static_cast<double>(4 * members.size());
    valleys.negligible.assign(members.size(), 0);
    valleys.score = 0;
    for (std::size_t j = 0; j < members.size(); ++j) {
        const bool unfounded =
            valleys.depths[j] <= 0 || members[j].effective_rows() < least_group_rows;
        valleys.negligible[j] = static_cast<std::uint8_t>(members[j].weight < small && unfounded);
        if (valleys.negligible[j] == 0) valleys.score += valleys.depths[j];
    }
    if (valleys.clusters() < 2) valleys.score = 0;
}

namespace detail {

/// One cluster's weight near its own mean, the midpoint and a neighbour's mean.
struct AxisCounts {
    Index neighbour = 0;
    std::array<double, 3> near = {};
};

/// Each cluster's nearest few, and those that count it among theirs.
inline std::vector<std::vector<AxisCounts>> neighbour_pairs(const Matrix<double>& means,
                                                            const std::vector<Members>& members) {
    constexpr std::size_t neighbours = 6;
    std::vector<std::vector<AxisCounts>> pairs(means.rows());
    std::vector<std::pair<double, Index>> others;
    for (Index a = 0; a < means.rows(); ++a) {
        others.clear();
        for (Index b = 0; b < means.rows() && members[a].weight > 0; ++b) {
            if (b == a || members[b].weight == 0) continue;
            const std::pair other(squared_distance(&means(a, 0), &means(b, 0), means.cols()), b);
            if (others.size() == neighbours && other > others.back()) continue;
            if (others.size() == neighbours) others.pop_back();
            others.insert(std::ranges::upper_bound(others, other), other);
        }
        for (const auto& [distance, b] : others) {
            if (std::ranges::find(pairs[a], b, &AxisCounts::neighbour) != pairs[a].end()) continue;
            pairs[a].push_back({b});
            pairs[b].push_back({a});
        }
    }
    return pairs;
}

/// Projects cluster `a` on the line to each neighbour, 0 at its own mean and 1 at the other's, and
/// counts it under three triangular windows.
inline void count_along_axes(const Points<double>& points, const Frame& frame,
                             const Matrix<double>& means, Index a, const Members& own,
                             std::vector<AxisCounts>& pairs) {
    constexpr float windows_per_axis = 3;
    const Index cols = points.cols;
    std::vector<float> centers;
    std::vector<float> gaps;
    for (Index p = -1; p < std::ssize(pairs); ++p) {
        const Index b = p < 0 ? a : pairs[p].neighbour;
        for (Index c = 0; c < cols; ++c) centers.push_back(frame.place(means(b, c), c));
        gaps.push_back(static_cast<float>(squared_distance(&means(a, 0), &means(b, 0), cols) *
                                          frame.scale * frame.scale));
    }
    double raw_weight = 0;
    for (const Label i : own.rows) raw_weight += points.weight(i);
    std::vector<TileColumn> tile(cols);
    std::vector<std::array<TileColumn, 3>> sums(pairs.size());
    for (Index first = 0; first < std::ssize(own.rows); first += tile_rows) {
        const auto count =
            static_cast<int>(std::min<Index>(tile_rows, std::ssize(own.rows) - first));
        pack_tile(points, frame, &own.rows[first], count, tile.data());
        TileColumn shares{};
        for (int r = 0; r < count; ++r)
            shares.half[r / tile_lanes][r % tile_lanes] =
                static_cast<float>(points.weight(own.rows[first + r]) / raw_weight);
        TileColumn errors{};
        direct_scores(
            tile.data(), cols, centers.data(), std::ssize(gaps),
            [&](Index j, const TileColumn& scores) {
                if (j == 0) errors = scores;
                for (int h = 0; h < 2 && j > 0; ++h) {
                    // Each row is measured from the mean of the others: in many columns its own
                    // pull on the mean would dig a valley where there is none.
                    const auto pull =
                        shares.half[h] / simd::max(1 - shares.half[h], simd::broadcast(1e-3F));
                    const auto along = (errors.half[h] + gaps[j] - scores.half[h]) * 0.5F;
                    const auto place =
                        (1 + pull) * (along + pull * errors.half[h]) /
                        (gaps[j] + pull * (2 * along + pull * errors.half[h]) + 1e-30F);
                    for (int w = 0; w < 3; ++w) {
                        const auto off = (place - 0.5F * static_cast<float>(w)) * windows_per_axis;
                        sums[j - 1][w].half[h] +=
                            shares.half[h] * simd::max(1 - simd::max(off, -off), simd::Floats{});
                    }
                }
            });
    }
    for (std::size_t p = 0; p < pairs.size(); ++p) {
        for (int w = 0; w < 3; ++w)
            pairs[p].near[w] = own.weight * simd::sum(sums[p][w].half[0] + sums[p][w].half[1]);
    }
}

}  // namespace detail

/// The valleys along the straight lines between the clusters' means. Weights must be positive.
inline Valleys straight_valleys(const Points<double>& points, const Labels& labels, Index clusters,
                                Run& run) {
    const std::vector<Members> members = members_of(points, labels, clusters);
    const Matrix<double> means = cluster_means(points, labels, clusters, run);
    auto pairs = detail::neighbour_pairs(means, members);
    const Frame frame(points);
    const Index block =
        std::max<Index>(1, clusters * rows_per_task(16 * points.cols) / points.rows);
    run.for_blocks(clusters, block, [&](Index first, Index last, int) {
        for (Index a = first; a < last; ++a)
            detail::count_along_axes(points, frame, means, a, members[a], pairs[a]);
    });

    Valleys valleys{std::vector<double>(clusters, 1), std::vector<Index>(clusters), {}};
    for (Index a = 0; a < clusters; ++a) {
        if (pairs[a].empty()) valleys.depths[a] = 0;
        for (const auto& [b, here] : pairs[a]) {
            const auto& there =
                std::ranges::find(pairs[b], a, &detail::AxisCounts::neighbour)->near;
            const double depth = valley_depth(here[0] + there[2], here[1] + there[1],
                                              here[2] + there[0], members[a].unit);
            if (depth > valleys.depths[a]) continue;
            valleys.depths[a] = depth;
            valleys.weakest[a] = b;
        }
    }
    total_valleys(valleys, members);
    return valleys;
}

}  // namespace covey
