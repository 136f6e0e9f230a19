// The Calinski-Harabasz index: the variance between clusters over that within. Higher is better.
#pragma once

#include <covey/index/centroids.hpp>
#include <covey/index/medoid_spreads.hpp>

namespace covey {

/// From the sums of squares. As in scikit-learn, clusters with no spread score 1.
inline double calinski_harabasz(double between, double within, double rows, Index clusters) {
    const auto k = static_cast<double>(clusters);
    constexpr double squared_rounding = 1e-26;
    return within <= squared_rounding * std::abs(between)
               ? 1
               : between * (rows - k) / (within * (k - 1));
}

/// The groups' sum of squares from their pairwise distances, which needs no means.
inline double pairwise_squares(const Dissimilarity& distances, const Groups& groups, Run& run) {
    const auto sums = sums_within(*distances.select(groups.order, groups.order), groups, 2, run);
    double total = 0;
    for (Index g = 0; g < groups.count(); ++g) {
        for (Index place = groups.starts[g]; place < groups.starts[g + 1]; ++place) {
            total += groups.weights[place] * sums[place] / (2 * groups.totals[g]);
        }
    }
    return total;
}

struct CalinskiHarabasz {
    static constexpr const char* name = "calinski_harabasz";
    static constexpr double best = infinity;
    static constexpr double worst = 0;

    /// The pseudo-F ratio, which for Euclidean distances equals `of_means`.
    static double score(const Clustering& clustering, Run& run) {
        const Groups groups = clustering.groups();
        const Groups one(Labels(clustering.labels.size()), clustering.weights);
        const double within = pairwise_squares(clustering.distances, groups, run);
        const double total = pairwise_squares(clustering.distances, one, run);
        return calinski_harabasz(total - within, within, effective_rows(groups.weights, 0),
                                 groups.count());
    }

    template <class T>
    static double of_means(const Points<T>& points, LabelSpan labels, int /*power*/, Run& run) {
        const Centroids centroids = find_centroids(points, labels, run);
        const std::vector<double> squares = scatter(points, labels, centroids, 2, run);
        const double total = std::reduce(centroids.totals.begin(), centroids.totals.end());
        std::vector<double> middle(points.cols);
        for (Index c = 0; c < centroids.count(); ++c) {
            for (Index j = 0; j < points.cols; ++j) {
                middle[j] += centroids.totals[c] / total * centroids.means(c, j);
            }
        }
        double between = 0;
        for (Index c = 0; c < centroids.count(); ++c) {
            between += centroids.totals[c] *
                       squared_distance(middle.data(), &centroids.means(c, 0), points.cols);
        }
        return calinski_harabasz(between, std::reduce(squares.begin(), squares.end()),
                                 effective_rows(points.weights, points.rows), centroids.count());
    }
};

template <>
struct Listed<InternalIndices, 2> {
    using type = CalinskiHarabasz;
};

}  // namespace covey
