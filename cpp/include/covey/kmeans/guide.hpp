// Where a partition could spare a centre, and where it needs one.
#pragma once

#include <covey/kmeans/assigner.hpp>
#include <covey/support/random.hpp>

namespace covey {

/// Read from the distance bounds, so make it from a partition fresh from `Assigner::start`.
struct Guide {
    /// The centres, first those whose rows lose least by going to their second nearest.
    std::vector<Index> by_removal_cost;
    std::vector<double> running_errors;

    Guide() = default;
    Guide(const Points<double>& points, const Partition& state)
        : by_removal_cost(state.clusters()), running_errors(points.rows) {
        std::vector<double> costs(state.clusters());
        double total = 0;
        for (Index i = 0; i < points.rows; ++i) {
            const double own = double{state.upper[i]} * state.upper[i];
            costs[state.labels[i]] +=
                points.weight(i) * (double{state.lower[i]} * state.lower[i] - own);
            running_errors[i] = total += points.weight(i) * own;
        }
        std::iota(by_removal_cost.begin(), by_removal_cost.end(), Index{0});
        std::ranges::stable_sort(by_removal_cost, {}, [&](Index j) { return costs[j]; });
    }

    /// A centre, with a chance inversely proportional to its rank by removal cost.
    [[nodiscard]] Index spare_center(Random& random) const {
        const auto count = std::ssize(by_removal_cost);
        const auto rank =
            static_cast<Index>(std::pow(static_cast<double>(count + 1), random.uniform())) - 1;
        return by_removal_cost[std::min(rank, count - 1)];
    }

    /// A row, with a chance proportional to its share of the sum of squares.
    [[nodiscard]] Index needy_row(Random& random) const { return random.draw(running_errors); }
};

}  // namespace covey
