// Under a dissimilarity that has no means, a cluster's medoid stands in for its centre.
#pragma once

#include <covey/index/clustering.hpp>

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

/// The clusters' medoids, in the order of their labels, and how far their members are from them.
class MedoidSpreads {
public:
    /// The power mean of the distances from the members, the medoid included, to the medoid.
    std::vector<double> spreads;

    MedoidSpreads(const Clustering& clustering, Run& run)
        : spreads(clustering.spreads.begin(), clustering.spreads.end()),
          medoids_(clustering.medoids.begin(), clustering.medoids.end()),
          run_(run) {
        if (spreads.empty()) measure(clustering);
        between_ = clustering.distances.select(medoids_, medoids_);
    }

    /// The distance between two medoids. It is quickest if the first changes seldom.
    auto separation() {
        return [this](Index a, Index b) {
            if (std::exchange(held_, a) != a) {
                row_.resize(medoids_.size());
                between_->fill({&a, 1}, 0, between_->cols(), row_.data(), 0);
                if (a % 64 == 63) run_.stopped();
            }
            return row_[b];
        };
    }

private:
    void measure(const Clustering& clustering) {
        const int power = clustering.power;
        require(power == 1 || power == 2, "the power must be 1 or 2");
        const Groups groups = clustering.groups();
        if (medoids_.empty()) medoids_ = find_medoids(clustering.distances, groups, run_);
        const auto is_row = [&](Index i) { return i >= 0 && i < clustering.distances.rows(); };
        require(std::ranges::all_of(medoids_, is_row), "a medoid is not a row's index");
        const auto label_of = [&](Index i) { return clustering.labels[i]; };
        std::ranges::sort(medoids_, {}, label_of);
        require(std::ranges::equal(medoids_, groups.labels, {}, label_of),
                "each cluster must hold exactly one of the medoids");

        const auto sorted = clustering.distances.select(medoids_, groups.order);
        for (Index g = 0; g < groups.count(); ++g) {
            double sum = 0;
            for_each_tile(*sorted, {g, g + 1}, groups.range(g), [&](const Tile& tile) {
                for (Index j = 0; j < tile.cols; ++j) {
                    const double distance = tile.entries[j];
                    sum +=
                        groups.weights[tile.first_col + j] * distance * (power == 2 ? distance : 1);
                }
            });
            spreads.push_back(std::pow(sum / groups.totals[g], 1.0 / power));
        }
    }

    Indices medoids_;
    Run& run_;
    Dissimilarity::Owner between_;
    Index held_ = -1;
    std::vector<double> row_;
};

}  // namespace covey
