// The outlier rule of ISOSK-means (Eq. 28-30), applied to each cluster.
#pragma once

#include <numeric>

#include <covey/distance/squared.hpp>
#include <covey/support/quantile.hpp>

namespace covey {

/// Three standard deviations of a normal distribution, in median absolute deviations.
inline constexpr double outlier_deviations = 3 * 1.4826;

/// Median + `deviations` x MAD of `distances`, which it overwrites.
inline double outlier_threshold(std::span<WeightedValue> distances, double deviations) {
    const double median = weighted_quantile(distances, 0.5);
    for (WeightedValue& item : distances) item.value = std::abs(item.value - median);
    // The margin keeps rounding from telling equal distances apart.
    return median * (1 + 1e-6) + deviations * weighted_quantile(distances, 0.5);
}

/// The share of the weight that may be outliers without attracting a centre.
inline constexpr double trimmed_share = 0.1;

/// The value that all but that share of `errors` stay below.
inline double trimming_point(std::span<const double> errors, Weights weights) {
    std::vector<WeightedValue> items;
    for (std::size_t i = 0; i < errors.size(); ++i) {
        if (weights.empty() || weights[i] > 0)
            items.push_back({errors[i], weights.empty() ? 1 : weights[i]});
    }
    return weighted_quantile(items, 1 - trimmed_share);
}

struct Outliers {
    Mask mask;
    /// Per cluster, the distance from its centre beyond which a row is an outlier.
    std::vector<double> radii;
};

/// `errors` are the rows' squared distances to their centres.
inline Outliers flag_outliers(std::span<const double> errors, const Labels& labels, Weights weights,
                              Index clusters, Run& run, double deviations = outlier_deviations) {
    const auto rows = std::ssize(errors);
    const auto weight = [&](Index i) { return weights.empty() ? 1.0 : weights[i]; };
    std::vector<Index> ends(clusters + 1);
    for (Index i = 0; i < rows; ++i) ends[labels[i] + 1] += static_cast<Index>(weight(i) > 0);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const std::vector<Index> starts = ends;
    std::vector<WeightedValue> distances(ends.back());
    for (Index i = 0; i < rows; ++i) {
        if (weight(i) > 0) distances[ends[labels[i]]++] = {std::sqrt(errors[i]), weight(i)};
    }

    Outliers result{Mask(rows), std::vector<double>(clusters)};
    const Index block = std::max<Index>(1, clusters * rows_per_task(1) / rows);
    run.for_blocks(clusters, block, [&](Index first, Index last, int) {
        for (Index j = first; j < last; ++j) {
            const auto own = std::span(distances).subspan(starts[j], ends[j] - starts[j]);
            if (!own.empty()) result.radii[j] = outlier_threshold(own, deviations);
        }
    });
    for (Index i = 0; i < rows; ++i) {
        const double radius = result.radii[labels[i]];
        result.mask[i] = static_cast<std::uint8_t>(errors[i] > radius * radius);
    }
    return result;
}

template <class T>
Outliers find_outliers(const Points<T>& points, const Matrix<double>& centers, const Labels& labels,
                       Run& run) {
    return flag_outliers(squared_errors(points, centers, labels, run), labels, points.weights,
                         centers.rows(), run);
}

}  // namespace covey
