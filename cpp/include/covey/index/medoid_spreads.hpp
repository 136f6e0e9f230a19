// Under a dissimilarity that has no means, a cluster's medoid stands in for its centre.
#pragma once

#include <covey/index/groups.hpp>

namespace covey {

/// For each row of `sorted`, the weighted sum of the distances (to the power 1 or 2) to the other
/// rows of its group.
inline std::vector<double> sums_within(const Dissimilarity& sorted, const Groups& groups, int power,
                                       Run& run) {
    using Values = Eigen::Map<const Eigen::ArrayXd>;
    std::vector<double> sums(groups.rows());
    groups.parallel_parts(run, [&](Index group, Range part) {
        for_each_tile(sorted, part, groups.range(group), [&](const Tile& tile) {
            const Values weights(&groups.weights[tile.first_col], tile.cols);
            for (Index r = 0; r < tile.rows; ++r) {
                const Index own = tile.first_row + r - tile.first_col;
                if (own >= 0 && own < tile.cols) {
                    tile.row(r)[own] *= std::pow(share_of_copies(weights[own]), 1.0 / power);
                }
                const Values row = tile.values(r);
                sums[tile.first_row + r] +=
                    power == 2 ? (weights * row.square()).sum() : (weights * row).sum();
            }
            run.stopped();
        });
    });
    return sums;
}

/// The member of each group with the least sum of distances to the others (Eq. 1 of
/// Villuendas-Rey et al.).
inline Indices find_medoids(const Dissimilarity& distances, const Groups& groups, Run& run) {
    const auto sums = sums_within(*distances.select(groups.order, groups.order), groups, 1, run);
    Indices medoids;
    for (Index g = 0; g < groups.count(); ++g) {
        Index best = groups.starts[g];
        for (Index place = best; place < groups.starts[g + 1]; ++place) {
            if (clearly_less(sums[place], sums[best])) best = place;
        }
        medoids.push_back(groups.order[best]);
    }
    return medoids;
}

struct MedoidSpreads {
    Indices medoids;
    /// The power mean of the distances from the members, the medoid included, to the medoid.
    std::vector<double> spreads;

    [[nodiscard]] auto separation(const Dissimilarity& distances, Run& run) const {
        return [&](Index a, Index b) {
            if (b == 0) run.stopped();
            return distances.at(medoids[a], medoids[b]);
        };
    }
};

/// `centres` lists a row of each cluster, in any order; if it is empty, the medoids are found.
inline MedoidSpreads medoid_spreads(const Dissimilarity& distances, LabelSpan labels,
                                    const Groups& groups, IndexSpan centres, int power, Run& run) {
    MedoidSpreads found{{centres.begin(), centres.end()}, {}};
    if (centres.empty()) found.medoids = find_medoids(distances, groups, run);
    const auto is_row = [&](Index i) { return i >= 0 && i < distances.rows(); };
    require(std::ranges::all_of(found.medoids, is_row), "a medoid is not a row's index");
    const auto label_of = [&](Index i) { return labels[i]; };
    std::ranges::sort(found.medoids, {}, label_of);
    require(std::ranges::equal(found.medoids, groups.labels, {}, label_of),
            "each cluster must hold exactly one of the medoids");

    const auto sorted = distances.select(found.medoids, groups.order);
    for (Index g = 0; g < groups.count(); ++g) {
        double sum = 0;
        for_each_tile(*sorted, {g, g + 1}, groups.range(g), [&](const Tile& tile) {
            for (Index j = 0; j < tile.cols; ++j) {
                const double distance = tile.entries[j];
                sum += groups.weights[tile.first_col + j] * distance * (power == 2 ? distance : 1);
            }
        });
        found.spreads.push_back(std::pow(sum / groups.totals[g], 1.0 / power));
    }
    return found;
}

}  // namespace covey
