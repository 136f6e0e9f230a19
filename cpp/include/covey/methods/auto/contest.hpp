// What the two contests share: the round and Gaussian candidates, and the verdict.
#pragma once

#include <covey/methods/auto/gaussian_search.hpp>
#include <covey/methods/auto/options.hpp>
#include <covey/methods/tabu.hpp>

namespace covey::automatic {

struct Verdict {
    /// The chosen one first, then each other method's best.
    std::vector<Candidate> candidates;
    /// The winning method's own evidence for each number of clusters.
    std::map<Index, double> k_scores = {};
    bool separated = false;
    bool at_bound = false;

    void prefer_last() { std::rotate(candidates.begin(), candidates.end() - 1, candidates.end()); }
};

struct Contest {
    const Sample& sample;
    const AutoOptions& options;
    Run& run;
    /// The number of clusters if it is given, else the bound.
    Index most = symbiotic::cluster_bound(options.clusters, options.max_clusters, sample.rows());

    [[nodiscard]] bool given() const { return options.clusters > 0; }
    [[nodiscard]] bool allows(AutoMethod method) const {
        return (options.method == AutoMethod::any || options.method == method) && !run.stopped();
    }

    [[nodiscard]] Candidate round_for_given_count() const {
        return round_candidate(tabu_kmeans(
            sample.all_columns(), {.clusters = most, .effort = 0.1, .seed = options.seed}, run));
    }

    /// Gaussians grown from the round candidate, and for other counts from `least` on.
    [[nodiscard]] std::vector<Candidate> gaussian_candidates(const Verdict& verdict,
                                                             Index least) const {
        const Candidate& round = verdict.candidates.front();
        const Index top = given() ? round.clusters : std::min(most, coarse_clusters);
        if (given()) least = top;
        std::vector<Candidate> found;
        if (least <= top && top <= 4 * coarse_clusters && !verdict.at_bound) {
            found = GaussianSearch(sample, least, top, Random(options.seed).stream(2), run)
                        .candidates();
        }
        // The search saw only some of the rows, and k-means was not at its best there.
        const auto twin = std::ranges::find(found, round.clusters, &Candidate::clusters);
        std::optional<Candidate> grown = refined(sample, round.labels, round.clusters, run);
        if (twin != found.end() && differ(twin->labels, grown ? grown->labels : round.labels)) {
            std::optional<Candidate> rival = refined(sample, twin->labels, twin->clusters, run);
            if (rival && (!grown || rival->likelihood > grown->likelihood + Mixture::settled)) {
                rival->whitened_start = twin->whitened_start;
                grown = std::move(rival);
            }
        }
        if (twin != found.end()) found.erase(twin);
        if (grown) found.push_back(std::move(*grown));
        return found;
    }

    /// Adds the best Gaussian candidate to a verdict that holds the round one, and puts it first if
    /// `judge` gives it the higher score.
    void add_gaussian(Verdict& verdict, Index least, FunctionRef<void(Candidate&)> judge) const {
        std::vector<Candidate> found = gaussian_candidates(verdict, least);
        if (found.empty()) return;

        run.parallel_for(std::ssize(found), [&](Index c, int) { judge(found[c]); });
        for (const Candidate& candidate : found) {
            double& known =
                verdict.k_scores.try_emplace(candidate.clusters, -infinity).first->second;
            known = std::max(known, candidate.score);
        }
        verdict.candidates.push_back(
            std::move(*std::ranges::max_element(found, {}, &Candidate::score)));
        if (options.method == AutoMethod::gaussian ||
            verdict.candidates[1].score > verdict.candidates[0].score)
            verdict.prefer_last();
    }
};

}  // namespace covey::automatic
