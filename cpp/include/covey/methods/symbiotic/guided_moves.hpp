// The default phases. Organisms are k-means solutions, and the moves change their structure.
#pragma once

#include <covey/kmeans/graft.hpp>
#include <covey/kmeans/sketch.hpp>
#include <covey/methods/symbiotic/ecosystem.hpp>
#include <covey/methods/symbiotic/fitness.hpp>
#include <covey/methods/symbiotic/ladder.hpp>

namespace covey::symbiotic {

struct GuidedOrganism {
    Partition state;
    Valleys valleys;
    double fitness = infinity;
    /// Those that are not negligible.
    Index clusters = 0;
};

class GuidedMoves {
public:
    using Population = Ecosystem<GuidedOrganism>;

    /// Set by `populate` if the evidence points past `max_clusters`.
    bool beyond_bound = false;
    /// The ladder's solutions within the bound, the fittest first.
    std::vector<GuidedOrganism> rungs;

    GuidedMoves(const Sketch& sketch, const SymbioticOptions& options, Index max_clusters, Run& run)
        : sketch_(sketch),
          options_(options),
          most_(max_clusters),
          least_(options.clusters > 0 ? max_clusters : std::min<Index>(2, max_clusters)),
          prepared_(sketch.points(), run),
          assigner_(prepared_, run),
          fitness_(sketch.points(), options.index, run),
          random_(options.seed) {}

    /// The fittest rungs of a ladder. It starts above the bound, to see whether that hides groups.
    Population populate() {
        const Index rows = sketch_.coordinates.rows();
        const Index top = options_.clusters > 0 ? std::min(rows, 2 * most_ + 8)
                                                : std::max(most_, default_max_clusters(rows));
        std::vector<Partition> ladder = descend_ladder(assigner_, top, most_, least_, random_);
        if (options_.clusters > 0) ladder.erase(ladder.begin(), ladder.end() - 1);
        rungs.resize(ladder.size());
        assigner_.run().parallel_for(std::ssize(rungs), [&](Index r, int) {
            rungs[r] = judged(std::move(ladder[ladder.size() - 1 - r]));
        });
        std::ranges::stable_sort(rungs, {}, &GuidedOrganism::fitness);

        beyond_bound = rungs.front().clusters > most_;
        if (beyond_bound) least_ = most_;
        std::erase_if(rungs, [&](const GuidedOrganism& rung) { return rung.clusters > most_; });
        Population ecosystem;
        for (const GuidedOrganism& rung : rungs) ecosystem.record(rung);
        if (beyond_bound) rungs = {*std::ranges::max_element(rungs, {}, &GuidedOrganism::clusters)};
        for (Index i = 0; i < options_.organisms; ++i) ecosystem.add(rungs[i % std::ssize(rungs)]);
        return ecosystem;
    }

    /// Organism i takes over a region of a partner's centres.
    void mutualism(Population& ecosystem, Index i) {
        const Matrix<double>& own = ecosystem[i].state.centers;
        const Matrix<double>& other = ecosystem[ecosystem.partner(random_, i)].state.centers;
        offer(ecosystem, exchange_region(own, other, random_), i);
    }

    /// Organism i steps towards the best one's number of clusters, or to either side of it.
    void commensalism(Population& ecosystem, Index i) {
        const GuidedOrganism& own = ecosystem[i];
        const Index surplus = own.clusters - ecosystem.best.clusters;
        const bool shrink = surplus == 0 ? random_.chance(0.5) : surplus > 0;
        offer(ecosystem, shrink ? merge(own) : split(own, own.state.centers), i);
    }

    /// The best organism, with one centre relocated, tries to displace organism i.
    void parasitism(Population& ecosystem, Index i) {
        const GuidedOrganism& best = ecosystem.best;
        offer(ecosystem, split(best, merge(best)), i);
    }

    /// Merges or splits the best organism's clusters for as long as that helps.
    void refine_best(Population& ecosystem) {
        const GuidedOrganism& best = ecosystem.best;
        for (double before = infinity; best.fitness < before && !assigner_.run().stopped();) {
            before = best.fitness;
            if (best.state.clusters() > 1)
                offer(ecosystem, merge_cheapest(best.state, 1), ecosystem.best_place());
            offer(ecosystem, split(best, best.state.centers, 4), ecosystem.best_place());
            ecosystem.refresh_best();
        }
    }

private:
    /// Merges across one of the shallowest valleys, or else the cheapest pair.
    Matrix<double> merge(const GuidedOrganism& organism) {
        const Index count = organism.state.clusters();
        if (count < 2) return organism.state.centers;
        if (organism.valleys.shallowest.empty() || random_.chance(0.5))
            return merge_cheapest(organism.state, 1);
        const std::vector<Valley>& valleys = organism.valleys.shallowest;
        Index a = random_.below(count);
        for (Index draw = 0; draw < count; ++draw) {
            const Index other = random_.below(count);
            if (valleys[other].depth < valleys[a].depth) a = other;
        }
        const Index b = valleys[a].neighbour;
        Matrix<double> centers = organism.state.centers;
        absorb(centers, organism.state.sums.weights, a, b);
        Mask dropped(count);
        dropped[b] = 1;
        return without_centers(centers, dropped);
    }

    /// Adds a centre where the organism's error is: in the worst of some clusters, more with
    /// `greed`.
    Matrix<double> split(const GuidedOrganism& organism, Matrix<double> centers, Index greed = 1) {
        const Points<double>& points = assigner_.points();
        const std::vector<double> errors =
            squared_errors(points, organism.state.centers, organism.state.labels, assigner_.run());
        std::vector<double> totals(points.rows);
        std::vector<double> cluster_errors(organism.state.clusters());
        double total = 0;
        for (Index i = 0; i < points.rows; ++i) {
            totals[i] = total += points.weight(i) * errors[i];
            cluster_errors[organism.state.labels[i]] += points.weight(i) * errors[i];
        }
        const auto need = [&](Index row) { return cluster_errors[organism.state.labels[row]]; };
        Index row = random_.draw(totals);
        for (Index draw = 0; draw < greed * centers.rows() / 2; ++draw) {
            const Index other = random_.draw(totals);
            if (need(other) > need(row)) row = other;
        }
        centers.conservativeResize(centers.rows() + 1, Eigen::NoChange);
        centers.row(centers.rows() - 1) = points.matrix().row(row);
        return centers;
    }

    void offer(Population& ecosystem, Matrix<double> centers, Index i) {
        if (centers.rows() < least_ || (options_.clusters > 0 && centers.rows() > most_)) return;
        const GuidedOrganism candidate = settled(std::move(centers));
        if (candidate.clusters <= most_) ecosystem.offer(candidate, i);
    }

    GuidedOrganism settled(Matrix<double> centers) {
        Partition state = assigner_.start(std::move(centers));
        lloyd(assigner_, state, {.max_iterations = 30});
        return judged(std::move(state));
    }

    /// With the number of clusters given, the sum of squares is the fitness.
    [[nodiscard]] GuidedOrganism judged(Partition state) const {
        GuidedOrganism organism{.state = std::move(state), .valleys = {}};
        const Partition& own = organism.state;
        organism.clusters = own.clusters();
        if (options_.index != SymbioticIndex::valleys) {
            organism.fitness = fitness_(own.centers, own.labels);
        } else if (options_.clusters > 0) {
            organism.fitness =
                assigner_.inertia(own) / (sketch_.projection.scale * sketch_.projection.scale);
        } else {
            organism.valleys = straight_valleys(sketch_.smeared_points(), own.labels,
                                                own.clusters(), assigner_.run());
            organism.clusters = organism.valleys.clusters();
            organism.fitness = organism.clusters < least_ ? infinity : -organism.valleys.score;
        }

        organism.fitness = round_to_bits(organism.fitness);
        return organism;
    }

    const Sketch& sketch_;
    const SymbioticOptions& options_;
    Index most_;
    Index least_;
    PreparedPoints<double> prepared_;
    Assigner<double> assigner_;
    Fitness fitness_;
    Random random_;
};

}  // namespace covey::symbiotic
