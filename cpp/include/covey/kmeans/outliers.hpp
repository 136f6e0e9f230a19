// The outlier rule of ISOSK-means (Eq. 28-30), applied to each cluster.
#pragma once

#include <covey/distance/squared.hpp>
#include <covey/support/pages.hpp>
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

/// The distances of the rows of positive weight, cluster after cluster.
class DistancesByCluster {
public:
    DistancesByCluster(std::span<const double> errors, const Labels& labels, Weights weights,
                       Index clusters, Run& run)
        : starts_(clusters + 1) {
        const auto rows = std::ssize(errors);
        const auto weight = [&](Index i) { return weights.empty() ? 1.0 : weights[i]; };
        const Index block = std::max({most_rows_per_task, 16 * clusters, rows / 32});
        // A counting sort, in which each block has its own places in each cluster.
        std::vector<std::vector<Index>> places((rows + block - 1) / block);
        run.for_blocks(rows, block, [&](Index begin, Index end, int) {
            std::vector<Index> counts(clusters);
            for (Index i = begin; i < end; ++i) counts[labels[i]] += Index{weight(i) > 0};
            places[begin / block] = std::move(counts);
        });
        for (Index j = 0, place = 0; j < clusters; ++j) {
            for (std::vector<Index>& own : places) place += std::exchange(own[j], place);
            starts_[j + 1] = place;
        }
        distances_ = large_array<WeightedValue>(starts_.back());
        run.for_blocks(rows, block, [&](Index begin, Index end, int) {
            std::vector<Index> next = places[begin / block];
            for (Index i = begin; i < end; ++i) {
                if (weight(i) > 0)
                    distances_[next[labels[i]]++] = {std::sqrt(errors[i]), weight(i)};
            }
        });
    }

    std::span<WeightedValue> operator[](Index j) {
        return {distances_.get() + starts_[j], distances_.get() + starts_[j + 1]};
    }

private:
    std::vector<Index> starts_;
    LargeArray<WeightedValue> distances_;
};

/// `errors` are the rows' squared distances to their centres.
inline Outliers flag_outliers(std::span<const double> errors, const Labels& labels, Weights weights,
                              Index clusters, Run& run, double deviations = outlier_deviations) {
    const auto rows = std::ssize(errors);
    DistancesByCluster distances(errors, labels, weights, clusters, run);
    Outliers result{Mask(rows), std::vector<double>(clusters)};
    const Index block = std::max<Index>(1, clusters * most_rows_per_task / rows);
    run.for_blocks(clusters, block, [&](Index first, Index last, int) {
        for (Index j = first; j < last; ++j) {
            if (!distances[j].empty())
                result.radii[j] = outlier_threshold(distances[j], deviations);
        }
    });
    run.for_blocks(rows, 2 * most_rows_per_task, [&](Index begin, Index end, int) {
        const double* const radii = result.radii.data();
        const Label* const label = labels.data();
        std::uint8_t* __restrict const mask = result.mask.data();
        for (Index i = begin; i < end; ++i) {
            mask[i] = static_cast<std::uint8_t>(errors[i] > radii[label[i]] * radii[label[i]]);
        }
    });
    return result;
}

template <class T>
Outliers find_outliers(const Points<T>& points, const Matrix<double>& centers, const Labels& labels,
                       Run& run) {
    return flag_outliers(squared_errors(points, centers, labels, run), labels, points.weights,
                         centers.rows(), run);
}

}  // namespace covey
