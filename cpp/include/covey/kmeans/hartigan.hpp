// Hartigan's single-row moves, which count how a row pulls the means of both clusters. They leave
// many of the optima in which Lloyd's iterations stick, above all when clusters are small.
#pragma once

#include <covey/kmeans/assigner.hpp>

namespace covey {

struct Sweep {
    /// Rows that were measured against all centres, and those of them that moved.
    Index measured = 0;
    Index moved = 0;
};

/// One sweep over the rows whose bounds allow a gain. The centres must be the means; if any row
/// moves, they are stale until the next Lloyd step. `means` is scratch.
inline Sweep hartigan_sweep(const Points<double>& points, Partition& state, Matrix<double>& means) {
    const std::vector<double>& sizes = state.sums.weights;
    const double smallest = std::ranges::min(sizes);
    means = state.centers;
    Sweep sweep;
    for (Index i = 0; i < points.rows; ++i) {
        const Label from = state.labels[i];
        const double weight = points.weight(i);
        const double upper = state.upper[i];
        const double lower = state.lower[i];
        const double rest = sizes[from] - weight;
        if (upper * upper * sizes[from] * (smallest + weight) <= lower * lower * smallest * rest)
            continue;
        if (state.sums.counts[from] < 2 || !(rest > 0)) continue;

        ++sweep.measured;
        const auto error = [&](Index j) {
            return squared_distance(points.row(i), &means(j, 0), points.cols);
        };
        double least = error(from) * sizes[from] / rest * (1 - 1e-10);
        Label best = from;
        for (Label to = 0; to < state.clusters(); ++to) {
            const double scaled = error(to) * sizes[to];
            if (scaled >= least * (sizes[to] + weight) || to == from) continue;
            least = scaled / (sizes[to] + weight);
            best = to;
        }
        if (best == from) continue;
        state.transfer(points, i, best);
        state.sums.write_mean(from, means);
        state.sums.write_mean(best, means);
        ++sweep.moved;
    }
    return sweep;
}

}  // namespace covey
