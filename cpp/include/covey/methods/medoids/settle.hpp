// From the medoids that a search found to the clusters that are reported.
#pragma once

#include <covey/kmeans/outliers.hpp>
#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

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
inline Solution distinct_medoids(const Problem& problem, Indices medoids, Run& run) {
    Solution solution = nearest_medoids(problem.distances, medoids, run);
    const auto displaced = [&](Index row) { return solution.medoids[solution.labels[row]] != row; };
    if (std::ranges::none_of(medoids, displaced)) return solution;
    // A row with missing cells ties with the rows that it matches, so it must come before them.
    std::ranges::stable_sort(medoids, std::greater(),
                             [&](Index row) { return problem.distances.at(row, row); });
    solution = nearest_medoids(problem.distances, medoids, run);
    std::erase_if(medoids, displaced);
    require(!medoids.empty(), "no row may be nearer to another than to itself");
    return nearest_medoids(problem.distances, std::move(medoids), run);
}

/// The same, made up to `clusters` with the worst-served rows for as long as there are distinct
/// ones.
inline Solution settle(const Problem& problem, Indices medoids, Index clusters, Run& run) {
    Solution solution = distinct_medoids(problem, std::move(medoids), run);
    if (solution.clusters() == clusters) return solution;
    const std::vector<double> own = self_distances(problem.distances, run);
    while (solution.clusters() < clusters) {
        Index worst = -1;
        double most = 0;
        for (Index i = 0; i < problem.rows(); ++i) {
            const double excess = problem.weights[i] * (solution.near[i] - own[i]);
            if (!clearly_less(own[i], solution.near[i]) || !clearly_less(most, excess)) continue;
            most = excess;
            worst = i;
        }
        if (worst < 0) break;
        solution.medoids.push_back(worst);
        const Solution added = nearest_medoids(problem.distances, {worst}, run);
        std::ranges::transform(solution.near, added.near, solution.near.begin(), std::ranges::min);
    }
    return distinct_medoids(problem, solution.medoids, run);
}

/// An outlier lies beyond both of its cluster's fences.
struct Fences {
    /// Median + 4.4478 MAD of the distances to the medoid.
    std::vector<double> radii;
    /// Half the way to the next medoid, which spares the rows of a tight cluster that differ from
    /// it in one category. Missing cells do not count towards this one.
    std::vector<double> margins;
};

inline Fences fences_of(const Solution& solution, Weights weights, Run& run) {
    std::vector<double> squares = solution.near;
    for (double& distance : squares) distance *= distance;
    Fences fences{flag_outliers(squares, solution.labels, weights, solution.clusters(), run).radii,
                  {}};
    for (const Index row : solution.medoids) {
        fences.margins.push_back(solution.clusters() > 1 ? solution.second[row] / 2 : 0);
    }
    return fences;
}

/// `within` gives the rows' distances to themselves; without it they are zero.
inline Mask beyond_fences(const Solution& solution, const Fences& fences,
                          const Dissimilarity* within, Run& run) {
    Mask mask(solution.labels.size());
    run.for_blocks(std::ssize(mask), rows_per_task(within ? within->cost() : 1),
                   [&](Index begin, Index end, int) {
                       for (Index i = begin; i < end; ++i) {
                           const Label own = solution.labels[i];
                           mask[i] =
                               solution.near[i] > fences.radii[own] &&
                               clearly_less(fences.margins[own] + (within ? within->at(i, i) : 0),
                                            solution.near[i]);
                       }
                   });
    return mask;
}

}  // namespace covey::medoids
