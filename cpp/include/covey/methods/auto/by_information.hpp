// The contest for a table with categories.
#pragma once

#include <covey/methods/auto/contest.hpp>
#include <covey/methods/auto/information.hpp>
#include <covey/methods/auto/judge.hpp>

namespace covey::automatic {

/// The rung of a k-means ladder with the highest `score`.
inline Verdict most_informative_round(const Contest& contest,
                                      FunctionRef<double(const Candidate&)> score) {
    const Points<double> points = contest.sample.all_columns();
    Run& run = contest.run;
    const PreparedPoints prepared(points, run);
    Assigner<double> assigner(prepared, run);
    Random random(contest.options.seed);
    const Index top = std::max(contest.options.max_clusters > 0 ? contest.most : 0,
                               std::min<Index>(96, symbiotic::default_max_clusters(points.rows)));
    std::vector<Partition> ladder =
        symbiotic::descend_ladder(assigner, top, contest.most, 2, random);
    std::erase_if(ladder, [&](const Partition& rung) { return rung.clusters() > contest.most; });
    std::vector<Candidate> rungs(ladder.size());
    run.parallel_for(std::ssize(rungs), [&](Index r, int) {
        const Partition& rung = ladder[r];
        const Valleys sizes(std::vector<Valley>(rung.clusters(), {.depth = 1}),
                            members_of(points, rung.labels, rung.centers, run));
        rungs[r] = round_candidate(polish(points, without_centers(rung.centers, sizes.negligible),
                                          {.max_iterations = 2}, run));
        rungs[r].score = rungs[r].clusters > 1 ? score(rungs[r]) : -infinity;
    });
    std::ranges::stable_sort(rungs, std::greater{}, &Candidate::score);
    Verdict verdict{{settled(contest.sample, std::move(rungs.front().units.means), run)}};
    for (const Candidate& rung : rungs) {
        if (rung.clusters > 1) verdict.k_scores.try_emplace(rung.clusters, rung.score);
    }
    return verdict;
}

/// Whether the convex clusters cut across shapes that no Gaussians could follow, or part them
/// without telling more about the categories.
inline bool convex_misses(const Contest& contest, const Information& information,
                          const Candidate& convex, const Candidate& shapes) {
    if (!differ(convex.labels, shapes.labels)) return false;
    if (information.told_of_categories(shapes) >= information.told_of_categories(convex))
        return true;
    if (information.shared(convex, shapes) > 0.9 * information.shared(shapes, shapes)) return false;
    const auto twin = refined(contest.sample, shapes.labels, shapes.clusters, contest.run);
    return !twin || differ(twin->labels, shapes.labels);
}

/// Smeared categories would drown the thin gaps that bent shapes depend on, so those are sought in
/// the numbers alone. If the best convex clusters miss them, the categories decide.
inline void challenge_with_shapes(const Contest& contest, const Information& information,
                                  Verdict& verdict) {
    const Sample& sample = contest.sample;
    const ensemble::DensityGraph graph =
        ensemble::density_graph(sample.smeared_points(), contest.run);
    Candidate shapes = Judge(sample, graph).clear_shapes(contest.run);
    const Index least = contest.given() ? contest.most : 2;
    if (shapes.clusters < least || shapes.clusters > contest.most) return;
    const Candidate& convex = verdict.candidates.front();
    const auto score = [&](const Candidate& candidate) {
        return information.score(candidate, information.gain_beside(candidate, shapes));
    };
    if (score(shapes) <= std::max(0.0, score(convex)) ||
        !convex_misses(contest, information, convex, shapes))
        return;
    for (Candidate& candidate : verdict.candidates) candidate.score = score(candidate);
    shapes.score = score(shapes);
    verdict.k_scores = shapes.k_scores;
    verdict.candidates.push_back(std::move(shapes));
    verdict.prefer_last();
}

inline Verdict decide_by_information(const Contest& contest) {
    const Information information(contest.sample, contest.run);
    const auto score = [&](const Candidate& candidate) {
        return information.score(candidate, information.gain(candidate, contest.run));
    };
    Verdict verdict = contest.given() ? Verdict{{contest.round_for_given_count()}}
                                      : most_informative_round(contest, score);
    Candidate& round = verdict.candidates.front();
    verdict.k_scores[round.clusters] = round.score = score(round);
    contest.run.report(0.3);
    if (contest.allows(AutoMethod::gaussian))
        contest.add_gaussian(verdict, 2,
                             [&](Candidate& candidate) { candidate.score = score(candidate); });
    contest.run.report(0.6);
    if (contest.options.numbers > 0 && contest.allows(AutoMethod::ensemble))
        challenge_with_shapes(contest, information, verdict);
    // The numbers alone would also pay for cutting up one skewed cloud.
    const Candidate& best = verdict.candidates.front();
    verdict.separated =
        best.score > 0 && (contest.options.related || information.gain_in_categories(best) > 0);
    return verdict;
}

}  // namespace covey::automatic
