// The contest for a table of numbers.
#pragma once

#include <covey/methods/auto/contest.hpp>
#include <covey/methods/auto/judge.hpp>
#include <covey/methods/symbiotic.hpp>

namespace covey::automatic {

/// The clearest of the symbiotic search's solutions.
inline Verdict clearest_round(const Contest& contest, const Sketch& sketch) {
    const SymbioticOptions settings{.patience = 1, .seed = contest.options.seed};
    symbiotic::GuidedMoves moves(sketch, settings, contest.most, contest.run);
    const auto ecosystem = symbiotic::evolve(moves, settings, contest.run);
    Verdict verdict{.candidates = {},
                    .separated = moves.beyond_bound || ecosystem.best.valleys.convincing(),
                    .at_bound = moves.beyond_bound};
    for (const symbiotic::GuidedOrganism& rung : moves.rungs)
        verdict.k_scores.try_emplace(rung.clusters, clarity(rung.valleys));
    verdict.candidates.push_back(
        settled(contest.sample,
                without_centers(ecosystem.best.state.centers, ecosystem.best.valleys.negligible),
                contest.run));
    return verdict;
}

/// Whether Gaussians explain the rows better than as many equal balls, by the Bayesian information
/// criterion.
inline bool covariances_pay(const Sample& sample, const Candidate& gaussian, const Candidate& round,
                            Run& run) {
    const Points<double> points = sample.points();
    const double total = points.total_weight();
    const auto rows = static_cast<double>(points.rows);
    const auto cols = static_cast<double>(points.cols);
    const double error = sum_of_squares(points, round.units.means, round.labels, run) / total;
    const double variance = (error + sample.rounding.trace()) / cols;
    double of_balls = -(cols * std::log(variance) + error / variance) / 2;
    for (const double weight : cluster_sums(points, round.labels, round.clusters, run).weights)
        of_balls += weight / total * std::log(weight / total);
    const double covariances = static_cast<double>(round.clusters) * cols * (cols + 1) / 2;
    return (gaussian.likelihood - of_balls) * rows > covariances * std::log(rows) / 2;
}

/// Whitening picks the most promising of all directions, and with few rows for the columns it digs
/// valleys by itself.
inline bool convincing_when_whitened(const Sample& sample, const Valleys& valleys) {
    const Index cols = sample.coordinates.cols();
    return sample.rows() >= 5 * cols &&
           valleys.score > std::sqrt(static_cast<double>(1 + cols)) * valleys.by_luck;
}

inline void challenge_with_gaussians(const Contest& contest, Verdict& verdict) {
    const Sample& sample = contest.sample;
    // No cluster counts more than 1, so fewer clusters than the round ones' score cannot win.
    const Index least =
        std::max<Index>(2, static_cast<Index>(verdict.candidates.front().score) + 1);
    Run& run = contest.run;
    std::atomic<bool> convincing = verdict.separated;
    const Index clear = verdict.separated ? verdict.candidates.front().clusters : contest.most;
    contest.add_gaussian(verdict, least, [&](Candidate& candidate) {
        Valleys valleys = line_valleys(sample, candidate, run);
        if (!contest.given() && valleys.clusters() > 1 && valleys.clusters() < candidate.clusters) {
            dissolve_gaussians(candidate, valleys.negligible, sample, run);
        }
        if (convincing_when_whitened(sample, valleys)) convincing = true;
        // Many fitted cuts through clear clusters are tried, and the luckiest has a valley.
        if (candidate.clusters > clear) {
            for (Valley& valley : valleys.shallowest) valley.depth -= 1.5 * valley.chance;
        }
        candidate.score = clarity(valleys);
    });
    verdict.separated = convincing;
    // The same clusters with better placed borders have much the same valleys, so between those two
    // the likelihood decides.
    const Candidate& first = verdict.candidates.front();
    const Candidate& second = verdict.candidates.back();
    if (second.method == AutoMethod::gaussian && second.clusters == first.clusters &&
        covariances_pay(sample, second, first, contest.run))
        verdict.prefer_last();
}

/// On a line chance leaves the widest gaps, so there a valley needs a margin.
inline bool clearly_apart(const Candidate& shapes, const Sample& sample) {
    const auto wide = [](const auto& entry) { return entry.first > 1 && entry.second > 1.5; };
    return shapes.clusters > 1 &&
           (sample.coordinates.cols() > 1 || std::ranges::any_of(shapes.k_scores, wide));
}

/// The ensemble's clusters replace the best convex ones if more of them stand clear.
inline void challenge_with_shapes(const Contest& contest, Verdict& verdict) {
    const Sample& sample = contest.sample;
    Run& run = contest.run;
    const bool given = contest.given();
    const ensemble::DensityGraph graph = ensemble::density_graph(sample.smeared_points(), run);
    const Judge judge(sample, graph);
    Candidate shapes =
        given ? shape_candidate(sample, graph, contest.most, run) : judge.clear_shapes(run);
    if (shapes.clusters > contest.most) {
        verdict.at_bound = true;
        shapes = shape_candidate(sample, graph, contest.most, run);
    }
    const bool forced = contest.options.method == AutoMethod::ensemble;
    std::vector<Candidate>& candidates = verdict.candidates;
    if (given ? shapes.clusters != candidates.front().clusters : shapes.clusters < 2 && !forced)
        return;

    candidates.push_back(std::move(shapes));
    run.parallel_for(std::ssize(candidates), [&](Index c, int) {
        candidates[c].score = round_to_bits(judge.score(candidates[c], run));
    });
    if (!given && clearly_apart(candidates.back(), sample)) verdict.separated = true;
    // A free-form border needs a valley to follow; without one, the simpler shapes are safer.
    if (forced || candidates.back().score > std::max(0.0, candidates.front().score)) {
        verdict.k_scores = candidates.back().k_scores;
        verdict.prefer_last();
    }
}

inline Verdict decide_by_valleys(const Contest& contest, const Sketch& sketch) {
    Verdict verdict = contest.given() ? Verdict{{contest.round_for_given_count()}}
                                      : clearest_round(contest, sketch);
    Candidate& round = verdict.candidates.front();
    verdict.k_scores[round.clusters] = round.score =
        clarity(line_valleys(contest.sample, round, contest.run));
    contest.run.report(0.3);
    if (contest.allows(AutoMethod::gaussian)) challenge_with_gaussians(contest, verdict);
    contest.run.report(0.6);
    if (contest.allows(AutoMethod::ensemble)) challenge_with_shapes(contest, verdict);
    return verdict;
}

}  // namespace covey::automatic
