// The population and the loop of symbiotic organisms search, for any kind of organism.
#pragma once

#include <covey/methods/symbiotic/options.hpp>
#include <covey/support/random.hpp>

namespace covey::symbiotic {

/// An `Organism` has a `fitness`, lower being better, and a number of `clusters`.
template <class Organism>
class Ecosystem {
public:
    Organism best;
    std::vector<double> history;
    std::map<Index, double> k_scores;

    [[nodiscard]] Index size() const { return std::ssize(members_); }
    [[nodiscard]] const Organism& operator[](Index i) const { return members_[i]; }
    [[nodiscard]] Index best_place() const { return best_place_; }
    [[nodiscard]] double worst_fitness() const {
        return std::ranges::max_element(members_, {}, &Organism::fitness)->fitness;
    }

    /// Notes the evidence that an organism gives for its number of clusters.
    void record(const Organism& organism) {
        if (!std::isfinite(organism.fitness)) return;
        double& score = k_scores.try_emplace(organism.clusters, -infinity).first->second;
        score = std::max(score, -organism.fitness);
    }

    void add(Organism organism) {
        record(organism);
        members_.push_back(std::move(organism));
        if (size() == 1) best = members_.front();
        refresh_best();
    }

    /// The candidate replaces organism `i` only if it is strictly fitter.
    void offer(const Organism& candidate, Index i) {
        record(candidate);
        if (candidate.fitness < members_[i].fitness) members_[i] = candidate;
    }

    /// Returns whether the best organism changed.
    bool refresh_best() {
        const auto fittest = std::ranges::min_element(members_, {}, &Organism::fitness);
        if (!(fittest->fitness < best.fitness)) return false;
        best = *fittest;
        best_place_ = fittest - members_.begin();
        return true;
    }

    /// A random organism other than `i` and `j`.
    [[nodiscard]] Index partner(Random& random, Index i, Index j = -1) const {
        Index other = i;
        while (other == i || other == j) other = random.below(size());
        return other;
    }

private:
    std::vector<Organism> members_;
    Index best_place_ = 0;
};

/// Algorithms 1 and 2: each organism in turn goes through the three phases.
template <class Moves>
auto evolve(Moves& moves, const SymbioticOptions& options, Run& run) {
    auto ecosystem = moves.populate();
    Index unchanged = 0;
    const auto done = [&] {
        return run.stopped() || (options.patience > 0 && unchanged >= options.patience);
    };
    for (Index iteration = 0; iteration < options.iterations && ecosystem.size() >= 3 && !done();
         ++iteration) {
        bool changed = false;
        for (Index i = 0; i < ecosystem.size() && !run.stopped(); ++i) {
            moves.mutualism(ecosystem, i);
            moves.commensalism(ecosystem, i);
            moves.parasitism(ecosystem, i);
            changed = ecosystem.refresh_best() || changed;
        }
        if (changed && !run.stopped()) moves.refine_best(ecosystem);
        unchanged = changed ? 0 : unchanged + 1;
        ecosystem.history.push_back(ecosystem.best.fitness);
        run.report(static_cast<double>(iteration + 1) / static_cast<double>(options.iterations));
    }
    if (ecosystem.history.empty()) ecosystem.history.push_back(ecosystem.best.fitness);
    return ecosystem;
}

}  // namespace covey::symbiotic
