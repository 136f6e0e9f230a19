// The Dunn index: the least separation of clusters over their greatest size. Higher is better.
#pragma once

#include <covey/index/medoid_spreads.hpp>

namespace covey {

/// Clusters that touch score 0; separate clusters with no extent score infinity.
inline double dunn(double least_separation, double greatest_size) {
    if (least_separation == 0) return 0;
    return greatest_size > 0 ? least_separation / greatest_size : infinity;
}

/// Eq. 4 of Villuendas-Rey et al., from the clusters' spreads and their centres' `separation(a,
/// b)`.
template <class Separation>
double dunn(std::span<const double> spreads, Separation separation) {
    if (spreads.size() < 2) return 0;
    double least = infinity;
    for (Index a = 1; a < std::ssize(spreads); ++a) {
        for (Index b = 0; b < a; ++b) least = std::min<double>(least, separation(a, b));
    }
    return dunn(least, std::ranges::max(spreads));
}

/// Dunn's own: the closest pair of rows in different clusters over the farthest pair in one.
inline double dunn_of_pairs(const Dissimilarity& distances, const Groups& groups, Run& run) {
    const auto sorted = distances.select(groups.order, groups.order);
    std::vector<double> closest(groups.rows(), infinity);
    std::vector<double> farthest(groups.rows());
    groups.parallel_parts(run, [&](Index group, Range part) {
        const auto lower = [&](const Tile& tile) {
            for (Index r = 0; r < tile.rows; ++r) {
                closest[part.begin] = std::min(closest[part.begin], tile.values(r).minCoeff());
            }
            run.stopped();
        };
        const auto raise = [&](const Tile& tile) {
            drop_self_distances(tile, groups);
            for (Index r = 0; r < tile.rows; ++r) {
                farthest[part.begin] = std::max(farthest[part.begin], tile.values(r).maxCoeff());
            }
            run.stopped();
        };
        const Index end = groups.starts[group + 1];
        for_each_tile(*sorted, part, {part.begin, end}, raise);
        for_each_tile(*sorted, part, {end, groups.rows()}, lower);
    });
    return dunn(std::ranges::min(closest), std::ranges::max(farthest));
}

struct Dunn {
    static constexpr const char* name = "dunn";
    static constexpr double best = infinity;
    static constexpr double worst = 0;

    static double score(const Clustering& clustering, Run& run) {
        if (!clustering.swarm_variant && clustering.medoids.empty()) {
            return dunn_of_pairs(clustering.distances, clustering.groups(), run);
        }
        MedoidSpreads found(clustering, run);
        return dunn(found.spreads, found.separation());
    }
};

template <>
struct Listed<InternalIndices, 3> {
    using type = Dunn;
};

}  // namespace covey
