// From the medoids that a search found to the clusters that are reported.
#pragma once

#include <covey/kmeans/outliers.hpp>
#include <covey/methods/medoids/nearest.hpp>

namespace covey::medoids {

/// Medoids with their exact distances to all rows.
struct Clusters : Nearest<double> {
    Indices medoids;

    Clusters(const Dissimilarity& distances, Indices rows, Run& run)
        : Nearest(nearest_medoids(*distances.select(rows, {}), run)), medoids(std::move(rows)) {}

    [[nodiscard]] Index count() const { return std::ssize(medoids); }
};

/// Each row's distance to itself: no medoid can be nearer.
inline std::vector<double> self_distances(const Dissimilarity& distances, Run& run) {
    std::vector<double> own(distances.rows());
    run.for_blocks(distances.rows(), rows_per_task(8 * distances.cost()),
                   [&](Index begin, Index end, int) {
                       for (Index i = begin; i < end; ++i) own[i] = distances.at(i, i);
                   });
    return own;
}

/// Assigns as `predict` does, with medoids that each win their own row; copies are dropped.
inline Clusters distinct_medoids(const Dissimilarity& distances, Indices medoids, Run& run) {
    Clusters clusters(distances, medoids, run);
    const auto displaced = [&](Index row) { return clusters.medoids[clusters.labels[row]] != row; };
    if (std::ranges::none_of(medoids, displaced)) return clusters;
    // A row with missing cells ties with the rows that it matches, so it must come before them.
    std::ranges::stable_sort(medoids, std::greater(),
                             [&](Index row) { return distances.at(row, row); });
    clusters = {distances, medoids, run};
    std::erase_if(medoids, displaced);
    require(!medoids.empty(), "no row may be nearer to another than to itself");
    return {distances, std::move(medoids), run};
}

/// The same, made up to `count` with the worst-served rows for as long as there are distinct ones.
inline Clusters settle(const Dissimilarity& distances, Weights weights, Indices medoids,
                       Index count, Run& run) {
    Clusters clusters = distinct_medoids(distances, std::move(medoids), run);
    if (clusters.count() >= count) return clusters;
    const std::vector<double> own = self_distances(distances, run);
    while (clusters.count() < count) {
        Index worst = -1;
        double most = 0;
        for (Index i = 0; i < distances.rows(); ++i) {
            const double excess = weights[i] * (clusters.near[i] - own[i]);
            if (!clearly_less(own[i], clusters.near[i]) || !clearly_less(most, excess)) continue;
            most = excess;
            worst = i;
        }
        if (worst < 0) break;
        clusters.medoids.push_back(worst);
        const Clusters added(distances, {worst}, run);
        std::ranges::transform(clusters.near, added.near, clusters.near.begin(), std::ranges::min);
    }
    return distinct_medoids(distances, clusters.medoids, run);
}

/// An outlier lies beyond both of its cluster's fences.
struct Fences {
    /// Median + 4.4478 MAD of the distances to the medoid.
    std::vector<double> radii;
    /// Half the way to the next medoid, which spares the rows of a tight cluster that differ from
    /// it in one category. Missing cells do not count towards this one.
    std::vector<double> margins;
};

inline Fences fences_of(const Clusters& clusters, Weights weights, Run& run) {
    std::vector<double> squares = clusters.near;
    for (double& distance : squares) distance *= distance;
    Fences fences{flag_outliers(squares, clusters.labels, weights, clusters.count(), run).radii,
                  {}};
    for (const Index row : clusters.medoids) {
        fences.margins.push_back(clusters.count() > 1 ? clusters.second[row] / 2 : 0);
    }
    return fences;
}

/// `within` gives the rows' distances to themselves; without it they are zero.
inline Mask beyond_fences(const Nearest<double>& clusters, const Fences& fences,
                          const Dissimilarity* within, Run& run) {
    Mask mask(clusters.labels.size());
    run.for_blocks(std::ssize(mask), rows_per_task(within ? within->cost() : 1),
                   [&](Index begin, Index end, int) {
                       for (Index i = begin; i < end; ++i) {
                           const Label own = clusters.labels[i];
                           mask[i] =
                               clusters.near[i] > fences.radii[own] &&
                               clearly_less(fences.margins[own] + (within ? within->at(i, i) : 0),
                                            clusters.near[i]);
                       }
                   });
    return mask;
}

}  // namespace covey::medoids
