// Gathers candidates from the k-means searches, the Gaussian refinement and the ensemble, and picks
// one.
#pragma once

#include <covey/methods/auto/information.hpp>
#include <covey/methods/auto/judge.hpp>
#include <covey/methods/auto/one_cloud.hpp>
#include <covey/methods/symbiotic.hpp>
#include <covey/methods/tabu.hpp>

namespace covey::automatic {

class Contest {
public:
    /// After `decide`: the chosen one first, then each other method's best.
    std::vector<Candidate> candidates;
    /// The winning method's own evidence for each number of clusters.
    std::map<Index, double> k_scores;
    bool separated = false;
    bool at_bound = false;

    Contest(const Sketch& sketch, const AutoOptions& options, Run& run)
        : sketch_(sketch),
          options_(options),
          run_(run),
          points_(sketch.points()),
          given_(options.clusters > 0),
          most_(symbiotic::cluster_bound(options.clusters, options.max_clusters, points_.rows)) {
        if (options.levels.cols > 0) information_.emplace(sketch, options, run);
    }

    void decide() {
        if (settle_trivial()) return;
        propose_round();
        run_.report(0.3);
        if (allowed(AutoMethod::gaussian)) propose_gaussian();
        choose_convex();
        run_.report(0.6);
        // Smeared categories drown the thin gaps that bent shapes depend on.
        const bool shapes_matter = options_.method == AutoMethod::ensemble ||
                                   (allowed(AutoMethod::ensemble) && !information_);
        if (shapes_matter && !run_.stopped()) challenge_with_shapes();
        k_scores.try_emplace(candidates.front().clusters, candidates.front().score);
        if (!given_) consider_one_cluster();
    }

private:
    [[nodiscard]] bool allowed(AutoMethod method) const {
        return options_.method == AutoMethod::any || options_.method == method;
    }

    Candidate settled(Matrix<double> centers) {
        return round_candidate(polish(points_, std::move(centers), {.max_iterations = 30}, run_));
    }

    Candidate one_cluster() { return settled(Matrix<double>::Zero(1, points_.cols)); }

    /// Handles one allowed cluster, and groups without spread. Independent categories also make
    /// repeated rows, so those count only if they pay.
    bool settle_trivial() {
        const Matrix<double> repeated = repeated_rows(sketch_.summary.points(), most_);
        if (repeated.size() == 0 && most_ > 1) return false;
        Candidate only = repeated.size() > 0
                             ? settled(sketch_.projection(repeated, run_).coordinates)
                             : one_cluster();
        if (information_ && !given_ && only.clusters > coarse_clusters) return false;
        separated = only.clusters > 1;
        k_scores[only.clusters] = only.score = separated ? static_cast<double>(only.clusters) : 0;
        candidates = {std::move(only)};
        return true;
    }

    /// The symbiotic search's best and, for the refinement to start from, its coarse solutions.
    void propose_round() {
        if (given_) {
            candidates = {round_candidate(tabu_kmeans(
                points_, {.clusters = most_, .effort = 0.1, .seed = options_.seed}, run_))};
            return;
        }
        if (information_) {
            propose_informative();
            return;
        }
        const SymbioticOptions settings{.patience = 1, .seed = options_.seed};
        symbiotic::GuidedMoves moves(sketch_, settings, most_, run_);
        const auto ecosystem = symbiotic::evolve(moves, settings, run_);
        k_scores = ecosystem.k_scores;
        at_bound = moves.beyond_bound;
        separated = at_bound || ecosystem.best.valleys.convincing();
        const auto propose = [&](const symbiotic::GuidedOrganism& organism) {
            candidates.push_back(
                settled(without_centers(organism.state.centers, organism.valleys.negligible)));
        };
        propose(ecosystem.best);
        for (const symbiotic::GuidedOrganism& rung : moves.rungs) {
            if (at_bound || run_.stopped()) return;
            const bool known = std::ranges::find(candidates, rung.clusters, &Candidate::clusters) !=
                               candidates.end();
            if (!known && rung.clusters > 1 && rung.state.clusters() <= coarse_clusters)
                propose(rung);
        }
    }

    /// The ladder's most informative solution, and its coarse ones.
    void propose_informative() {
        const PreparedPoints prepared(points_, run_);
        Assigner<double> assigner(prepared, run_);
        Random random(options_.seed);
        const Index top =
            std::max(most_, std::min<Index>(64, symbiotic::default_max_clusters(points_.rows)));
        std::vector<Candidate> rungs;
        for (const Partition& rung : symbiotic::descend_ladder(assigner, top, most_, 2, random)) {
            const Valleys sizes(std::vector<Valley>(rung.clusters(), {.depth = 1}),
                                members_of(points_, rung.labels, rung.centers, run_));
            if (sizes.clusters() <= most_)
                rungs.push_back(settled(without_centers(rung.centers, sizes.negligible)));
        }
        score_convex(rungs);
        if (information_) information_->raise_price(rungs.front());
        score_convex(rungs);
        std::stable_partition(rungs.begin(), rungs.end(),
                              [](const Candidate& rung) { return rung.clusters > 1; });
        for (Candidate& rung : rungs) {
            if (!k_scores.try_emplace(rung.clusters, rung.score).second) continue;
            if (candidates.empty() || (rung.clusters > 1 && rung.clusters <= coarse_clusters))
                candidates.push_back(std::move(rung));
        }
    }

    void propose_gaussian() {
        std::vector<std::optional<Candidate>> refined(candidates.size());
        run_.parallel_for(std::ssize(refined), [&](Index c, int) {
            if (run_.stopped()) return;
            refined[c] = gaussian_candidate(sketch_.coordinates, points_.weights, candidates[c],
                                            sketch_.rounding_covariance, run_);
        });
        for (std::optional<Candidate>& candidate : refined) {
            if (candidate) candidates.push_back(std::move(*candidate));
        }
    }

    /// Scores round and Gaussian candidates, and sorts them, the best first.
    void score_convex(std::vector<Candidate>& convex) {
        run_.parallel_for(std::ssize(convex), [&](Index c, int) {
            convex[c].score = round_to_bits(information_ ? information_->score(convex[c], run_)
                                                         : line_score(sketch_, convex[c], run_));
        });
        std::ranges::stable_sort(convex, std::greater{}, [&](const Candidate& candidate) {
            return std::pair(allowed(candidate.method), candidate.score);
        });
    }

    /// Keeps the best round and the best Gaussian candidate, the better first.
    void choose_convex() {
        score_convex(candidates);
        for (auto worse = candidates.rbegin(); worse != candidates.rend(); ++worse)
            k_scores[worse->clusters] = worse->score;
        // The same clusters with better placed borders have much the same valleys, so between
        // those two the likelihood decides.
        const auto refinement = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
            return candidate.beats_round && candidate.clusters == candidates.front().clusters;
        });
        if (!information_ && candidates.front().method == AutoMethod::kmeans &&
            refinement != candidates.end()) {
            std::rotate(candidates.begin(), refinement, refinement + 1);
        }
        const auto other = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
            return candidate.method != candidates.front().method;
        });
        const bool both = other != candidates.end();
        if (both) std::iter_swap(candidates.begin() + 1, other);
        candidates.resize(both ? 2 : 1);
        if (information_) separated = candidates.front().score > 0;
    }

    /// The ensemble's clusters replace the best convex ones if more of them stand clear.
    void challenge_with_shapes() {
        const ensemble::DensityGraph graph =
            ensemble::density_graph(sketch_.smeared_points(), run_);
        const Judge judge(sketch_, graph);
        const auto cut = [&](Index clusters) {
            return shape_candidate(points_, sketch_.smeared_points(), graph, clusters, run_);
        };
        Candidate shapes = cut(given_ ? most_ : 0);
        if (!given_ && shapes.clusters > 1)
            dissolve(shapes, judge.graph_valleys(shapes, run_).negligible, points_, run_);
        at_bound = at_bound || shapes.clusters > most_;
        if (shapes.clusters > most_) shapes = cut(most_);
        separated = separated || (!given_ && shapes.clusters > 1);
        const bool forced = options_.method == AutoMethod::ensemble;
        if (given_ ? shapes.clusters != candidates.front().clusters
                   : shapes.clusters < 2 && !forced)
            return;

        candidates.push_back(std::move(shapes));
        for (Candidate& candidate : candidates)
            candidate.score = round_to_bits(judge.score(candidate, run_));
        // A free-form border needs a valley to follow; without one, the simpler shapes are safer.
        if (forced || candidates.back().score > std::max(0.0, candidates.front().score)) {
            k_scores = candidates.back().k_scores;
            std::rotate(candidates.begin(), candidates.end() - 1, candidates.end());
        }
    }

    void consider_one_cluster() {
        k_scores.try_emplace(1, 0);
        if (candidates.front().clusters == 1) return;
        const bool one =
            !separated &&
            (information_ ? !options_.related : is_one_cloud(sketch_, Random(options_.seed), run_));
        candidates.insert(one ? candidates.begin() : candidates.end(), one_cluster());
        at_bound = candidates.front().clusters == most_ && (at_bound || most_ > 2);
    }

    const Sketch& sketch_;
    const AutoOptions& options_;
    Run& run_;
    Points<double> points_;
    bool given_;
    Index most_;
    std::optional<Information> information_;
};

}  // namespace covey::automatic
