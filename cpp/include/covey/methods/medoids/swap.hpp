// The swap search: one pass over the rows prices a candidate against all k medoids at once.
#pragma once

#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

struct Swap {
    Index row;
    Label slot;
    /// Of the total deviation.
    double change;
};

/// Rows of a solution by which swaps are priced: all of them, or a weighted sample.
struct Voters {
    /// From the voters to the candidates.
    const Dissimilarity& distances;
    Weights weights;
    /// The voters' rows; empty if they are all.
    IndexSpan rows = {};
};

/// Adds to row c of `changes` what the rows of cluster c lose if their medoid goes, and to its last
/// row what all rows gain from a candidate.
inline void add_votes(const Tile& tile, const Voters& voters, const Solution& solution,
                      Index first_col, Matrix<double>& changes) {
    double* __restrict gains = &changes(solution.clusters(), tile.first_col - first_col);
    for (Index r = 0; r < tile.rows; ++r) {
        const Index voter = tile.first_row + r;
        const Index i = voters.rows.empty() ? voter : voters.rows[voter];
        const double weight = voters.weights[voter];
        const double near = solution.near[i];
        const double second = solution.second[i];
        const double* __restrict entries = tile.row(r);
        double* __restrict losses = &changes(solution.labels[i], tile.first_col - first_col);
        for (Index j = 0; j < tile.cols; ++j) {
            const double kept = entries[j] < near ? entries[j] : near;
            gains[j] += weight * (kept - near);
            losses[j] += weight * ((entries[j] < second ? entries[j] : second) - kept);
        }
    }
}

/// The best swap for each of the columns `cols`; `Swap::row` is the column. Changes that differ by
/// less than `noise` are equal.
inline std::vector<Swap> price_swaps(const Voters& voters, Range cols, const Solution& solution,
                                     double noise, Run& run) {
    const Index k = solution.clusters();
    const Index rows = voters.distances.rows();
    const Index batches = (cols.size() + Tile::max_cols - 1) / Tile::max_cols;
    // A few candidates are shared out by voters too. The split ignores the thread count.
    const Index parts = std::clamp<Index>(rows / 2048, 1, std::max<Index>(1, 32 / batches));
    const auto batch_of = [&](Index b) {
        const Index begin = cols.begin + b * Tile::max_cols;
        return Range{begin, std::min(cols.end, begin + Tile::max_cols)};
    };
    std::vector<Matrix<double>> changes(batches * parts);
    std::vector<Swap> swaps(cols.size());
    const auto choose_slots = [&](Index b) {
        Matrix<double> sums = std::move(changes[b * parts]);
        for (Index part = 1; part < parts; ++part) sums += changes[b * parts + part];
        for (Index j = 0; j < sums.cols(); ++j) {
            Label best = 0;
            for (Label slot = 1; slot < k; ++slot) {
                if (sums(slot, j) < sums(best, j) - noise) best = slot;
            }
            const Index col = batch_of(b).begin + j;
            swaps[col - cols.begin] = {col, best, sums(best, j) + sums(k, j)};
        }
    };
    run.parallel_for(batches * parts, [&](Index task, int) {
        const Range batch = batch_of(task / parts);
        const Index part = task % parts;
        changes[task].setZero(k + 1, batch.size());
        for_each_tile(voters.distances, {rows * part / parts, rows * (part + 1) / parts}, batch,
                      [&](const Tile& tile) {
                          add_votes(tile, voters, solution, batch.begin, changes[task]);
                      });
        if (parts == 1) choose_slots(task);
    });
    for (Index b = 0; b < batches && parts > 1; ++b) choose_slots(b);
    return swaps;
}

inline double exact_change(const Problem& problem, const Solution& solution, const Swap& swap,
                           Run& run) {
    const auto from_row = problem.distances.select({&swap.row, 1}, {});
    return run.sum_blocks(
        problem.rows(), 4 * rows_per_task(from_row->cost()), [&](Index begin, Index end) {
            double change = 0;
            for_each_tile(*from_row, {0, 1}, {begin, end}, [&](const Tile& tile) {
                for (Index j = 0, i = tile.first_col; j < tile.cols; ++j, ++i) {
                    const double near = solution.near[i];
                    const double second = solution.second[i];
                    const double fallback = solution.labels[i] == swap.slot ? second : near;
                    tile.entries[j] =
                        problem.weights[i] * (std::min(tile.entries[j], fallback) - near);
                }
                change += tile.values(0).sum();
            });
            return change;
        });
}

/// Changes smaller than this are rounding.
inline double noise_of(const Problem& problem, const Solution& solution) {
    return 1e-11 * deviation(problem, solution);
}

/// Tries the most promising swap of each slot, and keeps those that help. Returns whether any did.
inline bool apply_swaps(const Problem& problem, Solution& solution, std::span<const Swap> swaps,
                        double noise, Run& run) {
    std::vector<Swap> best(solution.clusters(), {-1, 0, 0});
    for (const Swap& swap : swaps) {
        if (swap.change < best[swap.slot].change - noise) best[swap.slot] = swap;
    }
    bool improved = false;
    while (!run.stopped()) {
        const auto next = std::ranges::min_element(
            best, [&](const Swap& a, const Swap& b) { return a.change < b.change - noise; });
        const Swap swap = std::exchange(*next, {-1, 0, 0});
        if (swap.row < 0) break;
        const bool is_medoid = solution.medoids[solution.labels[swap.row]] == swap.row;
        if (is_medoid || !(exact_change(problem, solution, swap, run) < -noise)) continue;
        replace_medoid(problem, solution, swap.slot, swap.row, run);
        improved = true;
    }
    return improved;
}

/// Swaps until no row can replace a medoid with profit: the local optimum of PAM.
inline void polish(const Problem& problem, Solution& solution, Run& run) {
    constexpr Index batch = 64;
    const Index batches = (problem.rows() + batch - 1) / batch;
    for (Index b = 0, idle = 0; idle < batches && !run.stopped(); b = (b + 1) % batches) {
        const double noise = noise_of(problem, solution);
        const Range candidates{b * batch, std::min(problem.rows(), (b + 1) * batch)};
        const auto swaps =
            price_swaps({problem.distances, problem.weights}, candidates, solution, noise, run);
        idle = apply_swaps(problem, solution, swaps, noise, run) ? 0 : idle + 1;
    }
}

}  // namespace covey::medoids
