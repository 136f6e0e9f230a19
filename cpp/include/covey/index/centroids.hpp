// The clusters' means and the rows' distances to them.
#pragma once

#include <covey/distance/squared.hpp>
#include <covey/index/groups.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey {

/// The means of the clusters that have any weight, in the order of their labels.
struct Centroids {
    Matrix<double> means;
    std::vector<double> totals;
    /// For each label, its row of `means`, or -1.
    Indices row_of;

    [[nodiscard]] Index count() const { return means.rows(); }
    [[nodiscard]] auto separation(Run& run) const {
        return [this, &run](Index a, Index b) {
            if (b == 0) run.stopped();
            return std::sqrt(squared_distance(&means(a, 0), &means(b, 0), means.cols()));
        };
    }
};

template <class T>
Centroids find_centroids(const Points<T>& points, LabelSpan labels, Run& run) {
    require(std::ssize(labels) == points.rows, "there must be one label for each row");
    const Index clusters = count_clusters(labels);
    const ClusterSums sums =
        cluster_sums(points, Labels(labels.begin(), labels.end()), clusters, run);
    require(sums.sums.allFinite(), "the points contain NaN or infinity");
    Centroids centroids{Matrix<double>(clusters, points.cols), {}, Indices(clusters, -1)};
    sums.write_means(centroids.means);
    Index kept = 0;
    for (Index c = 0; c < clusters; ++c) {
        if (sums.counts[c] == 0) continue;
        std::memmove(&centroids.means(kept, 0), &centroids.means(c, 0),
                     points.cols * sizeof(double));
        centroids.totals.push_back(sums.weights[c]);
        centroids.row_of[c] = kept++;
    }
    centroids.means = Matrix<double>(centroids.means.topRows(kept));
    require(kept >= 2, "an index needs at least two clusters");
    return centroids;
}

/// For each cluster, the weighted sum of its rows' distances to its mean, to the power 1 or 2.
template <class T>
std::vector<double> scatter(const Points<T>& points, LabelSpan labels, const Centroids& centroids,
                            int power, Run& run) {
    const Index block = std::max(rows_per_task(points.cols), 8 * centroids.count());
    std::vector<std::vector<double>> parts((points.rows + block - 1) / block);
    run.for_blocks(points.rows, block, [&](Index begin, Index end, int) {
        std::vector<double> sums(centroids.count());
        for (Index i = begin; i < end; ++i) {
            if (points.weight(i) == 0) continue;
            const Index c = centroids.row_of[labels[i]];
            const double square =
                squared_distance(points.row(i), &centroids.means(c, 0), points.cols);
            sums[c] += points.weight(i) * (power == 2 ? square : std::sqrt(square));
        }
        parts[begin / block] = std::move(sums);
    });
    std::vector<double> sums(centroids.count());
    for (const auto& part : parts) std::ranges::transform(sums, part, sums.begin(), std::plus());
    require(std::isfinite(std::reduce(sums.begin(), sums.end())),
            "the squares of the points overflow");
    return sums;
}

}  // namespace covey
