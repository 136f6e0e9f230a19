// The swap search on a large table. Many candidates are priced by a few rows, the best quarter of
// them by four times as many, and so on; each swap that is made is checked on all rows.
#pragma once

#include <covey/methods/medoids/sample.hpp>
#include <covey/methods/medoids/swap.hpp>

namespace covey::medoids {

/// The rows of the best `count` swaps. Equal rows have equal prices, and only one of them stays.
inline Indices shortlist(std::vector<Swap> swaps, Index count, double noise) {
    // Rounding to the noise keeps ties in one order whatever the data's unit.
    for (Swap& swap : swaps) swap.change = std::round(swap.change / noise);
    std::ranges::sort(swaps, {}, [](const Swap& swap) { return std::pair(swap.change, swap.row); });
    Indices rows;
    for (Index s = 0; s < std::ssize(swaps) && std::ssize(rows) < count; ++s) {
        const bool repeats =
            s > 0 && swaps[s].change == swaps[s - 1].change && swaps[s].slot == swaps[s - 1].slot;
        if (!repeats) rows.push_back(swaps[s].row);
    }
    return rows;
}

/// Returns whether it improved the solution.
inline bool refine_once(const Problem& problem, Solution& solution, Random& random, Run& run) {
    constexpr Index most_candidates = 16384;
    constexpr Index factor = 4;
    const double noise = noise_of(problem, solution);
    if (!(noise > 0)) return false;
    const Index finalists = std::max<Index>(64, 4 * solution.clusters());
    const Sampler sampler(problem, solution);
    Indices candidates = sampler.draw(std::max(most_candidates, factor * finalists), random).rows;
    for (Index size = std::max<Index>(256, 16 * solution.clusters()); !run.stopped();
         size *= factor) {
        const Sample voters = sampler.draw(size, random);
        const auto distances = problem.distances.select(voters.rows, candidates);
        const Index count = std::ssize(candidates);
        auto swaps = price_swaps({*distances, voters.weights, voters.rows}, {0, count}, solution,
                                 noise, run);
        for (Swap& swap : swaps) swap.row = candidates[swap.row];
        if (size >= std::min(problem.rows(), std::max<Index>(65536, 64 * finalists))) {
            return apply_swaps(problem, solution, swaps, noise, run);
        }
        candidates = shortlist(std::move(swaps), std::max(finalists, count / factor), noise);
    }
    return false;
}

/// Refines until a round gains under 0.01 %, and notes the deviation after each.
inline void refine(const Problem& problem, Solution& solution, std::vector<double>& history,
                   Random& random, Run& run) {
    constexpr double least_gain = 1e-4;
    double before = deviation(problem, solution);
    while (refine_once(problem, solution, random, run)) {
        history.push_back(deviation(problem, solution));
        if (history.back() > (1 - least_gain) * before) break;
        before = history.back();
    }
}

}  // namespace covey::medoids
