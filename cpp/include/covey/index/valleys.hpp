// How clearly each cluster stands apart: the depth of the valley in the density between it and its
// least separated neighbour, less what chance could explain. Unlike a likelihood it assumes no
// distribution, and unlike a ratio of variances it does not fade with the number of columns.
#pragma once

#include <covey/kmeans/strays.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey {

/// A cluster's rows. Weights are scaled to a mean of 1 over the table.
struct Members {
    Labels rows;
    double weight = 0;
    /// The weight of a typical row: the unit in which counts vary by chance.
    double unit = 0;
    /// The mean, deviation and maximum of the rows' squared distances from their mean.
    double error = 0;
    double error_deviation = 0;
    double worst_error = 0;
};

inline std::vector<Members> members_of(const Points<double>& points, const Labels& labels,
                                       const Matrix<double>& means, Run& run) {
    std::vector<Members> members(means.rows());
    for (Members& own : members) own.rows.reserve(2 * points.rows / means.rows());
    const double per_mean = static_cast<double>(points.rows) / points.total_weight();
    const std::vector<double> errors = squared_errors(points, means, labels, run);
    for (Index i = 0; i < points.rows; ++i) {
        Members& own = members[labels[i]];
        const double weight = points.weight(i) * per_mean;
        own.rows.push_back(static_cast<Label>(i));
        own.weight += weight;
        own.unit += weight * weight;
        own.error += weight * errors[i];
        own.error_deviation += weight * errors[i] * errors[i];
        own.worst_error = std::max(own.worst_error, errors[i]);
    }
    for (Members& own : members) {
        if (own.weight == 0) continue;
        own.unit /= own.weight;
        own.error /= own.weight;
        own.error_deviation =
            std::sqrt(std::max(0.0, own.error_deviation / own.weight - own.error * own.error));
    }
    return members;
}

struct Valley {
    /// 1 for an empty gap, 0 or less where the clusters run into each other; `chance` is taken off.
    double depth = infinity;
    double chance = 0;
    Index neighbour = 0;
};

/// The valley that holds the weight `middle`, between peaks that hold `own` and `other`. In a
/// Gaussian, uniform or any log-concave cloud the middle holds at least their geometric mean.
inline Valley valley_between(double own, double middle, double other, double unit,
                             Index neighbour) {
    // 1.5 standard errors; a count under a triangular window has 2/3 of its mean as variance.
    constexpr double caution = 1.2;
    const double peak = std::sqrt(own * other);
    if (!(peak > 0)) return {-1, 0, neighbour};
    const double chance =
        std::min(1.0, caution * std::sqrt(unit * (middle + unit)) / std::min(own, peak));
    return {std::max(-1.0, 1 - middle / peak - chance), chance, neighbour};
}

struct Valleys {
    /// Each cluster's shallowest valley.
    std::vector<Valley> shallowest;
    /// Leftover rows, which count for nothing: small clusters without a valley or with only a
    /// handful of rows, and tiny ones that are more scattered than the rest.
    Mask negligible;
    /// The sum of the other clusters' depths: the number of clusters that stand clear.
    double score = 0;
    /// A score that the best of many partitions of one cloud seldom reaches.
    double by_luck = 0;

    Valleys() = default;
    Valleys(std::vector<Valley> found, const std::vector<Members>& members)
        : shallowest(std::move(found)), negligible(members.size()) {
        double total = 0;
        double inertia = 0;
        for (const Members& own : members) {
            total += own.weight;
            inertia += own.weight * own.error;
        }
        const double average = total / static_cast<double>(members.size());
        for (std::size_t j = 0; j < members.size(); ++j) {
            Valley& valley = shallowest[j];
            if (valley.depth == infinity) valley.depth = 0;
            const Members& own = members[j];
            const bool scattered = own.error * total > 1.5 * inertia;
            const double handful = (scattered ? 3 : 1) * least_group_rows * own.unit;
            const bool unfounded = valley.depth <= 0 || own.weight < handful;
            negligible[j] = static_cast<std::uint8_t>((unfounded && own.weight < average / 4) ||
                                                      (scattered && own.weight < average / 20));
            if (negligible[j] != 0) continue;
            score += valley.depth;
            by_luck += 3 * valley.chance * valley.chance;
        }
        by_luck = std::sqrt(by_luck);
        if (clusters() < 2) score = 0;
    }

    [[nodiscard]] Index clusters() const { return std::ranges::count(negligible, 0); }
    [[nodiscard]] bool convincing() const { return score > by_luck; }
};

}  // namespace covey
