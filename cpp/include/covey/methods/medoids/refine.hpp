// The swap search on a large table. Many candidates are priced by a few rows, the best quarter of
// them by four times as many, and so on; each swap that is made is checked on all rows.
#pragma once

#include <covey/methods/medoids/sample.hpp>
#include <covey/methods/medoids/swap.hpp>

namespace covey::medoids {

/// The rows of `count` swaps that are among the best of all or the best for their medoid, in order.
/// Equal rows have equal prices, and only one of them stays.
inline Indices shortlist(std::vector<Swap> swaps, Index count, Index clusters, double noise) {
    // Rounding to the noise keeps ties in one order whatever the data's unit.
    for (Swap& swap : swaps) swap.change = std::round(swap.change / noise);
    std::ranges::sort(swaps, {}, [](const Swap& s) { return std::pair(s.change, s.row); });
    std::vector<std::pair<Index, Index>> ranked;
    Indices rivals(clusters);
    for (Index s = 0; s < std::ssize(swaps); ++s) {
        if (s > 0 && swaps[s].change == swaps[s - 1].change && swaps[s].slot == swaps[s - 1].slot)
            continue;
        ranked.emplace_back(std::min(std::ssize(ranked), clusters * rivals[swaps[s].slot]++),
                            swaps[s].row);
    }
    count = std::min(count, std::ssize(ranked));
    std::nth_element(ranked.begin(), ranked.begin() + count, ranked.end());
    Indices rows(count);
    for (Index r = 0; r < count; ++r) rows[r] = ranked[r].second;
    std::ranges::sort(rows);
    return rows;
}

/// Some candidates, in order, and the sample that prices them.
class Election {
public:
    Election(const Problem& problem, Sample voters, Indices candidates)
        : problem_(problem),
          voters_(std::move(voters)),
          candidates_(std::move(candidates)),
          distances_(problem.exact().select(voters_.rows, candidates_)),
          strips_(*distances_, problem.strips().unit()) {
        for (const double weight : voters_.weights) votes_.push_back(problem.vote_of(weight));
    }

    void store(Run& run) {
        if (strips_.rows() * strips_.cols() <= most_stored_rows * most_stored_rows)
            strips_.store(false, run);
    }

    /// The best swap for each candidate.
    std::vector<Swap> price(const Solution& solution, double noise, Run& run) const {
        auto swaps = price_swaps({strips_, votes_, voters_.rows}, {0, strips_.count()}, solution,
                                 noise, run);
        Index voter = 0;
        for (Swap& swap : swaps) {
            const Index row = swap.row = candidates_[swap.row];
            while (voter + 1 < voters_.size() && voters_.rows[voter] < row) ++voter;
            // With many columns a row's gain from itself outweighs all others, so it must count
            // once, whether or not the sample holds the row.
            const double surplus =
                (voters_.rows[voter] == row ? votes_[voter] : 0) - problem_.votes()[row];
            if (surplus != 0)
                swap.change +=
                    surplus * (solution.near[row] - problem_.exact().at(row, row) / strips_.unit());
        }
        return swaps;
    }

private:
    const Problem& problem_;
    Sample voters_;
    Indices candidates_;
    Dissimilarity::Owner distances_;
    Strips strips_;
    std::vector<float> votes_;
};

/// A step that gains less than this share of the deviation is the last.
inline constexpr double least_gain = 1e-4;

/// Chooses finalists, and swaps them in for as long as that pays.
inline void refine_once(const Problem& problem, Solution& solution, Random& random, Run& run) {
    constexpr Index most_candidates = 16384;
    constexpr Index factor = 4;
    const double noise = noise_of(problem, solution);
    if (!(noise > 0)) return;
    const Index k = solution.clusters();
    const Index finalists = std::max<Index>(64, 4 * k);
    const Sampler sampler(problem, solution);
    Indices candidates = sampler.draw(std::max(most_candidates, factor * finalists), random).rows;
    Index size = std::max<Index>(256, 16 * k);
    for (; size < std::min(problem.rows(), std::max<Index>(65536, 64 * finalists));
         size *= factor) {
        if (run.stopped()) return;
        const Index count = std::max(finalists, std::ssize(candidates) / factor);
        const Election heat(problem, sampler.draw(size, random), std::move(candidates));
        candidates = shortlist(heat.price(solution, noise, run), count, k, noise);
    }
    Election final_round(problem, sampler.draw(size, random), std::move(candidates));
    final_round.store(run);
    // Prices from all rows are exact, so that even small gains come cheaply.
    const double enough = size < problem.rows() ? 1 - least_gain : 1 - least_gain / 100;
    for (double before = infinity;
         solution.deviation(problem) < enough * before && !run.stopped();) {
        before = solution.deviation(problem);
        apply_swaps(problem, solution, final_round.price(solution, noise, run), noise, run);
    }
}

/// Refines for as long as that pays, and notes the deviation after each round.
inline void refine(const Problem& problem, Solution& solution, std::vector<double>& history,
                   Random& random, Run& run) {
    for (double before = infinity; history.back() < (1 - least_gain) * before && !run.stopped();) {
        before = history.back();
        refine_once(problem, solution, random, run);
        history.push_back(problem.unscaled(solution.deviation(problem)));
    }
}

}  // namespace covey::medoids
