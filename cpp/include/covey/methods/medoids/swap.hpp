// The swap search: one pass over the rows prices a candidate against all k medoids at once.
#pragma once

#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

struct Swap {
    Index row = -1;
    Label slot = 0;
    /// Of the solution's deviation.
    double change = 0;
};

/// Rows of a solution by which swaps are priced: all of them, or a weighted sample.
struct Voters {
    /// From the voters to the candidates.
    const Strips& strips;
    std::span<const float> votes;
    /// The voters' rows; empty if they are all.
    IndexSpan rows = {};
};

/// For a strip of candidates: in row c, what the voters of cluster c lose if their medoid goes, and
/// in the last row what all voters gain.
using Ballot = Eigen::Array<float, Eigen::Dynamic, Strips::width, Eigen::RowMajor>;

inline void add_votes(const Voters& voters, Range some, const float* entries,
                      const Solution& solution, Ballot& ballot) {
    constexpr Index lanes = simd::lanes<float>;
    simd::Floats gains[Strips::width / lanes]{};
    float* const first_loss = ballot.data();
    for (Index voter = some.begin; voter < some.end; ++voter, entries += Strips::width) {
        const Index i = voters.rows.empty() ? voter : voters.rows[voter];
        const simd::Floats vote = simd::broadcast(voters.votes[voter]);
        const simd::Floats near = simd::broadcast(solution.near[i]);
        const simd::Floats second = simd::broadcast(solution.second[i]);
        float* losses = first_loss + solution.labels[i] * Strips::width;
#pragma GCC unroll 16
        for (Index j = 0; j < Strips::width; j += lanes) {
            const simd::Floats distance = simd::load(entries + j);
            const simd::Floats kept = simd::min(distance, near);
            gains[j / lanes] += vote * (kept - near);
            simd::store(losses + j,
                        simd::load(losses + j) + vote * (simd::min(distance, second) - kept));
        }
    }
    float* total = &ballot(solution.clusters(), 0);
#pragma GCC unroll 16
    for (Index j = 0; j < Strips::width; j += lanes)
        simd::store(total + j, simd::load(total + j) + gains[j / lanes]);
}

/// Writes the best swap for each of the candidates `cols`.
inline void count_ballot(const Ballot& ballot, Range cols, double noise, Swap* swaps) {
    const Index k = ballot.rows() - 1;
    for (Index j = 0; j < cols.size(); j += simd::lanes<float>) {
        simd::Floats least = simd::load(&ballot(0, j));
        simd::Ints best{};
        for (Label slot = 1; slot < k; ++slot) {
            const simd::Floats loss = simd::load(&ballot(slot, j));
            const auto wins = loss < least - static_cast<float>(noise);
            best = wins ? simd::broadcast(slot) : best;
            least = wins ? loss : least;
        }
        for (Index lane = 0; lane < std::min<Index>(simd::lanes<float>, cols.size() - j); ++lane) {
            swaps[j + lane] = {cols.begin + j + lane, best[lane],
                               double{least[lane]} + ballot(k, j + lane)};
        }
    }
}

/// The best swap for each candidate of some strips; `Swap::row` is its column. Changes that differ
/// by less than `noise` are equal.
inline std::vector<Swap> price_swaps(const Voters& voters, Range strips, const Solution& solution,
                                     double noise, Run& run) {
    const Index rows = voters.strips.rows();
    // A few candidates are shared out by voters too. The split ignores the thread count.
    const Index parts = std::clamp<Index>(rows / 2048, 1, std::max<Index>(1, 32 / strips.size()));
    const Index first = strips.begin * Strips::width;
    std::vector<Swap> swaps(voters.strips.columns(strips.end - 1).end - first);
    std::vector<Ballot> ballots(strips.size() * parts);
    const auto count = [&](Index s) {
        Ballot ballot = std::move(ballots[s * parts]);
        for (Index part = 1; part < parts; ++part) ballot += ballots[s * parts + part];
        count_ballot(ballot, voters.strips.columns(strips.begin + s), noise,
                     &swaps[s * Strips::width]);
    };
    run.parallel_for(std::ssize(ballots), [&](Index task, int) {
        const Index part = task % parts;
        ballots[task].setZero(solution.clusters() + 1, Strips::width);
        voters.strips.read(Range{rows * part / parts, rows * (part + 1) / parts},
                           strips.begin + task / parts, [&](Range some, const float* entries) {
                               add_votes(voters, some, entries, solution, ballots[task]);
                           });
        if (parts == 1) count(task);
    });
    for (Index s = 0; s < strips.size() && parts > 1; ++s) count(s);
    return swaps;
}

/// What a swap changes on all rows.
inline double change_of(const Problem& problem, const Solution& solution, const Swap& swap,
                        Run& run) {
    std::vector<float> changes(problem.strips().count());
    for_strips(problem, 1, run, [&](Range part) {
        for (Index strip = part.begin; strip < part.end; ++strip) {
            problem.strips().read(IndexSpan(&swap.row, 1), strip, [&](Index, const float* entries) {
                changes[strip] = sum_strip(strip, [&](Index i) {
                    const simd::Floats near = simd::load(&solution.near[i]);
                    const simd::Floats fallback = simd::load(&solution.labels[i]) == swap.slot
                                                      ? simd::load(&solution.second[i])
                                                      : near;
                    const simd::Floats distance = simd::load(entries + (i - strip * Strips::width));
                    return simd::load(&problem.votes()[i]) * (simd::min(distance, fallback) - near);
                });
            });
        }
    });
    return std::reduce(changes.begin(), changes.end(), 0.0);
}

/// Changes smaller than this may be rounding.
inline double noise_of(const Problem& problem, const Solution& solution) {
    return 1e-6 * solution.deviation(problem) / static_cast<double>(solution.clusters());
}

/// Tries the most promising swap of each slot, and keeps those that help. Returns whether any did.
inline bool apply_swaps(const Problem& problem, Solution& solution, std::span<const Swap> swaps,
                        double noise, Run& run) {
    std::vector<Swap> best(solution.clusters());
    for (const Swap& swap : swaps) {
        if (swap.change < best[swap.slot].change - noise) best[swap.slot] = swap;
    }
    std::erase_if(best, [](const Swap& swap) { return swap.row < 0; });
    bool improved = false;
    while (!best.empty() && !run.stopped()) {
        const auto next = std::ranges::min_element(
            best, [&](const Swap& a, const Swap& b) { return a.change < b.change - noise; });
        const Swap swap = *next;
        best.erase(next);
        const bool is_medoid = solution.medoids[solution.labels[swap.row]] == swap.row;
        if (is_medoid || !(change_of(problem, solution, swap, run) < -noise)) continue;
        solution.replace(problem, swap.slot, swap.row, run);
        improved = true;
    }
    return improved;
}

/// Swaps until no row can replace a medoid with profit: the local optimum of PAM.
inline void polish(const Problem& problem, Solution& solution, Run& run) {
    const Index count = problem.strips().count();
    const Voters voters{problem.strips(), problem.votes()};
    double noise = noise_of(problem, solution);
    for (Index strip = 0, idle = 0; idle < count && !run.stopped(); strip = (strip + 1) % count) {
        const auto swaps = price_swaps(voters, {strip, strip + 1}, solution, noise, run);
        idle = apply_swaps(problem, solution, swaps, noise, run) ? 0 : idle + 1;
        if (idle == 0) noise = noise_of(problem, solution);
    }
}

}  // namespace covey::medoids
