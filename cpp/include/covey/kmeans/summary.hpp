// A weighted sample that stands for a large table in a search.
#pragma once

#include <covey/kmeans/nearest.hpp>
#include <covey/kmeans/seeding.hpp>

namespace covey {

struct Summary {
    Matrix<double> rows;
    /// They add up to about the table's weight. Empty if the summary is the whole unweighted table.
    std::vector<double> weights;
    /// Each row's place in the table.
    std::vector<Index> source;

    [[nodiscard]] Points<double> points() const { return points_of(rows, weights); }
};

/// About `size` rows of positive weight; all of them if the table has no more. Rows far from a
/// rough clustering, or in its small clusters, are kept more often and weigh less (sensitivity
/// sampling), so small groups survive.
template <class T>
Summary summarize(const Points<T>& points, Index size, Random& random, Run& run) {
    Summary whole;
    for (Index i = 0; i < points.rows && std::ssize(whole.source) <= size; ++i) {
        if (points.weight(i) > 0) whole.source.push_back(i);
    }
    if (std::ssize(whole.source) <= size) {
        whole.rows = copy_rows(points, whole.source);
        if (!points.weights.empty()) {
            for (const Index i : whole.source) whole.weights.push_back(points.weight(i));
        }
        return whole;
    }

    constexpr Index rough_clusters = 16;
    std::vector<Index> probes(64 * rough_clusters);
    const std::vector<double> totals =
        points.weights.empty() ? std::vector<double>{} : running_weights(points);
    for (Index& probe : probes)
        probe = totals.empty() ? random.below(points.rows) : random.draw(totals);
    const Matrix<double> rough = kmeans_plus_plus(points_of(copy_rows(points, probes)),
                                                  rough_clusters, random, run, {.trials = 1});
    const Labels labels = nearest_centers(points, rough, run);
    const std::vector<double> errors = squared_errors(points, rough, labels, run);

    std::array<double, rough_clusters> cluster_weights{};
    double inertia = 0;
    for (Index i = 0; i < points.rows; ++i) {
        cluster_weights[labels[i]] += points.weight(i);
        inertia += points.weight(i) * errors[i];
    }
    // Half the sample goes by weight, a quarter by error and a quarter equally to the clusters.
    const double total_weight = points.total_weight();
    const double per_error = std::isnormal(inertia) ? 1 / inertia : 0;
    double total = per_error > 0 ? 1 : 0;
    std::array<double, rough_clusters> base{};
    for (Index j = 0; j < rough_clusters; ++j) {
        if (cluster_weights[j] > 0)
            base[j] = 2 / total_weight + 1 / (rough_clusters * cluster_weights[j]);
        total += base[j] * cluster_weights[j];
    }

    // Independent draws: any regular stride could fall in step with a pattern in the rows' order.
    Summary summary;
    const double per_unit = static_cast<double>(size) / total;
    while (summary.source.empty()) {
        for (Index i = 0; i < points.rows; ++i) {
            const double share = base[labels[i]] + (per_error > 0 ? errors[i] * per_error : 0);
            const double chance = std::min(1.0, points.weight(i) * share * per_unit);
            if (!random.chance(chance)) continue;
            summary.source.push_back(i);
            summary.weights.push_back(points.weight(i) / chance);
        }
    }
    summary.rows = copy_rows(points, summary.source);
    return summary;
}

}  // namespace covey
