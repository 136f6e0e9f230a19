// What becomes of clusters that have lost all their rows.
#pragma once

#include <covey/kmeans/merge.hpp>

namespace covey {

/// Gives each empty cluster one of the rows farthest from their centres, as scikit-learn does, and
/// returns those rows. A cluster of equal rows gives none, so some clusters may stay empty.
template <class T>
std::vector<Index> refill_empty(const Points<T>& points, Partition& state, Run& run) {
    const auto equal = [&](Index a, Index b) {
        return std::equal(points.row(a), points.row(a) + points.cols, points.row(b));
    };
    std::vector<Index> first_row(state.clusters(), -1);
    Mask varied(state.clusters());
    for (Index i = 0; i < points.rows; ++i) {
        const Label j = state.labels[i];
        if (points.weight(i) == 0 || varied[j] != 0) continue;
        if (first_row[j] < 0) first_row[j] = i;
        varied[j] = static_cast<std::uint8_t>(!equal(i, first_row[j]));
    }
    const std::vector<double> errors = squared_errors(points, state.centers, state.labels, run);
    std::vector<Index> donors;
    for (Index i = 0; i < points.rows; ++i) {
        if (points.weight(i) > 0 && varied[state.labels[i]] != 0) donors.push_back(i);
    }
    const auto nearer = [&](Index a, Index b) {
        return errors[a] != errors[b] ? errors[a] < errors[b] : a > b;
    };
    std::ranges::make_heap(donors, nearer);

    std::vector<Index> taken;
    for (Label j = 0; j < state.clusters(); ++j) {
        while (state.sums.counts[j] == 0 && !donors.empty()) {
            std::ranges::pop_heap(donors, nearer);
            const Index i = donors.back();
            donors.pop_back();
            const bool repeats = std::ranges::any_of(taken, [&](Index t) { return equal(i, t); });
            if (repeats || state.sums.counts[state.labels[i]] < 2) continue;
            state.transfer(points, i, j);
            taken.push_back(i);
        }
    }
    return taken;
}

/// Removes the centres of empty clusters and numbers the rest from 0.
template <class T>
void drop_empty(Assigner<T>& assigner, Partition& state) {
    if (!state.sums.any_empty()) return;
    Mask empty(state.clusters());
    for (Index j = 0; j < state.clusters(); ++j)
        empty[j] = static_cast<std::uint8_t>(state.sums.counts[j] == 0);
    state = assigner.start(without_centers(state.centers, empty));
}

}  // namespace covey
