// The CS index of Chou, Su and Lai (Eq. 18 of Ikotun and Ezugwu). Lower is better.
#pragma once

#include <covey/distance/metrics/euclidean.hpp>
#include <covey/index/centroids.hpp>
#include <covey/index/medoid_spreads.hpp>

namespace covey {

/// The clusters' mean reach over their mean `separation(a, b)` from the nearest other centre.
template <class Separation>
double cs_index(std::span<const double> reaches, Separation separation) {
    const Index clusters = std::ssize(reaches);
    double gaps = 0;
    for (Index a = 0; a < clusters && clusters > 1; ++a) {
        double nearest = infinity;
        for (Index b = 0; b < clusters; ++b) {
            if (b != a) nearest = std::min<double>(nearest, separation(a, b));
        }
        gaps += nearest;
    }
    return gaps > 0 ? std::reduce(reaches.begin(), reaches.end()) / gaps : infinity;
}

/// A group's reach is the mean distance from a member to the member farthest from it. If `radii`
/// holds the distances to any one point of each group, in descending order, the triangle inequality
/// spares most pairs.
inline std::vector<double> group_reaches(const Dissimilarity& sorted, const Groups& groups,
                                         std::span<const double> radii, Run& run) {
    std::vector<double> farthest(groups.rows());
    groups.parallel_parts(run, [&](Index group, Range part) {
        const auto note = [&](const Tile& tile) {
            drop_self_distances(tile, groups);
            for (Index r = 0; r < tile.rows; ++r) {
                const Index row = tile.first_row + r;
                farthest[row] = std::max(farthest[row], tile.values(r).maxCoeff());
            }
        };
        const Range members = groups.range(group);
        Index step = 16;
        for (Index col = members.begin; col < members.end && part.size() > 0;) {
            const Index end = std::min(members.end, (col / 16 * 16) + step);
            for_each_tile(sorted, part, {col, end}, note);
            col = end;
            step = std::min<Index>(2 * step, 4096);
            if (step == 4096) run.stopped();
            if (radii.empty() || col == members.end) continue;
            const auto settled = [&](Index row) {
                return radii[row] + radii[col] <= farthest[row];
            };
            while (part.size() > 0 && settled(part.begin)) ++part.begin;
            while (part.size() > 0 && settled(part.end - 1)) --part.end;
        }
    });
    std::vector<double> reaches(groups.count());
    for (Index g = 0; g < groups.count(); ++g) {
        for (Index place = groups.starts[g]; place < groups.starts[g + 1]; ++place) {
            reaches[g] += groups.weights[place] * farthest[place] / groups.totals[g];
        }
    }
    return reaches;
}

/// The Euclidean reach of each cluster of `centroids`.
inline std::vector<double> cluster_reaches(const Points<double>& points, LabelSpan labels,
                                           const Centroids& centroids, Run& run) {
    Groups groups(labels, points.weights);
    std::vector<std::pair<double, Index>> outermost_first(groups.rows());
    std::vector<double> radii(groups.rows());
    const auto sort_group = [&](Index g, int) {
        const Range members = groups.range(g);
        for (Index place = members.begin; place < members.end; ++place) {
            const Index i = groups.order[place];
            outermost_first[place] = {
                squared_distance(points.row(i), &centroids.means(g, 0), points.cols), i};
        }
        std::sort(outermost_first.begin() + members.begin, outermost_first.begin() + members.end,
                  [](const auto& a, const auto& b) { return a.first > b.first; });
        for (Index place = members.begin; place < members.end; ++place) {
            radii[place] = std::sqrt(outermost_first[place].first);
            groups.order[place] = outermost_first[place].second;
            groups.weights[place] = points.weight(groups.order[place]);
        }
    };
    run.parallel_for(groups.count(), sort_group);
    const Table sorted{.numbers = points.matrix(), .order = groups.order};
    return group_reaches(*table_distance<Euclidean>(sorted, sorted, {}, run), groups, radii, run);
}

struct Cs {
    static constexpr const char* name = "cs";
    static constexpr double best = 0;
    static constexpr double worst = infinity;

    static double score(const Clustering& clustering, Run& run) {
        const Groups groups = clustering.groups();
        const auto sorted = clustering.distances.select(groups.order, groups.order);
        return cs_index(group_reaches(*sorted, groups, {}, run),
                        MedoidSpreads(clustering, run).separation());
    }

    template <class T>
    static double of_means(const Points<T>& points, LabelSpan labels, int /*power*/, Run& run) {
        const Eigen::Ref<const Matrix<double>> numbers = points.matrix().template cast<double>();
        const Points<double> wide{numbers.data(), points.rows, points.cols, points.weights};
        const Centroids centroids = find_centroids(wide, labels, run);
        return cs_index(cluster_reaches(wide, labels, centroids, run), centroids.separation(run));
    }
};

template <>
struct Listed<InternalIndices, 4> {
    using type = Cs;
};

}  // namespace covey
