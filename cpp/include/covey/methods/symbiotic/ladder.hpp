// Good k-means solutions for every number of clusters, from one descent.
#pragma once

#include <covey/kmeans/lloyd.hpp>
#include <covey/kmeans/merge.hpp>
#include <covey/kmeans/seeding.hpp>

namespace covey::symbiotic {

/// The most clusters that are looked for by default.
inline Index default_max_clusters(Index rows) {
    return std::min(rows, std::clamp<Index>(rows / 3, 2, 256));
}

/// The most clusters that a search may find: the number given, else the bound, else the default.
inline Index cluster_bound(Index clusters, Index max_clusters, Index rows) {
    const Index asked = clusters > 0 ? clusters : max_clusters;
    // The criteria keep a table of all pairs of clusters.
    require(std::min(asked, rows) <= 2048,
            "this method handles at most 2,048 clusters; k-means and tabu search take more");
    return asked > 0 ? std::min(asked, rows) : default_max_clusters(rows);
}

/// Starts with `top` centres and merges the cheapest pairs, about a tenth at a time, down to
/// `bottom`, stopping at `landing` on the way. With more centres than groups every group gets one,
/// and merging first undoes the splits, so each rung is close to the optimum for its size.
inline std::vector<Partition> descend_ladder(Assigner<double>& assigner, Index top, Index landing,
                                             Index bottom, Random& random) {
    Run& run = assigner.run();
    std::vector<Partition> rungs;
    Matrix<double> centers = kmeans_plus_plus(assigner.points(), top, random, run, {.trials = 2});
    while (true) {
        Partition state = assigner.start(std::move(centers));
        drop_empty(assigner, state);
        // Fine partitions only have to cover the groups; coarse ones have to settle.
        if (!run.stopped())
            lloyd(assigner, state,
                  {.max_iterations = static_cast<int>(2 + 128 / (4 + state.clusters()))});
        const Index clusters = rungs.emplace_back(std::move(state)).clusters();
        if (clusters <= bottom) return rungs;
        const Index step = std::max<Index>(1, clusters / (run.stopped() ? 2 : 8));
        centers = merge_cheapest(
            rungs.back(), std::min(step, clusters - (clusters > landing ? landing : bottom)));
    }
}

}  // namespace covey::symbiotic
