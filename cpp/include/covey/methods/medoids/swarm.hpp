// The framework of Villuendas-Rey et al. (2021): a population, one move, and the best so far.
#pragma once

#include <memory>

#include <covey/methods/medoids/fitness.hpp>

namespace covey::medoids {

/// A solution with its fitness. Copies share the solution, which never changes.
struct Individual {
    std::shared_ptr<const Solution> solution;
    double value = 0;
};

struct SwarmSettings {
    Fitness fitness;
    Index clusters;
    Index population;
    Index iterations;
    /// The share of the progress bar that the iterations fill.
    double progress = 0;
};

/// The list of `algorithms.hpp`. An algorithm is a class with a `name`, made from a swarm, whose
/// `iterate()` changes `members` through `update` and `scout`.
struct Swarms;

class Swarm {
public:
    std::vector<Individual> members;
    Random& random;

    Swarm(const Problem& problem, const SwarmSettings& settings, Random& random, Run& run)
        : random(random), problem_(problem), settings_(settings), run_(run) {
        while (size() < settings.population && (members.empty() || !run.stopped())) {
            members.push_back(scout());
        }
    }

    [[nodiscard]] Index size() const { return std::ssize(members); }
    /// The best solution ever evaluated.
    [[nodiscard]] const Individual& best() const { return best_; }
    /// Its value after each iteration.
    [[nodiscard]] const std::vector<double>& history() const { return history_; }
    /// Counted from 1.
    [[nodiscard]] Index iteration() const { return iteration_; }

    [[nodiscard]] bool better(const Individual& a, const Individual& b) const {
        return settings_.fitness.better(a.value, b.value);
    }

    [[nodiscard]] double appeal(const Individual& individual) const {
        return std::clamp(settings_.fitness.appeal(individual.value), 1e-100, 1e100);
    }

    bool next_iteration() {
        if (iteration_ > 0) history_.push_back(best_.value);
        if (iteration_ == settings_.iterations || run_.stopped()) return false;
        run_.report(settings_.progress * static_cast<double>(iteration_++) /
                    static_cast<double>(settings_.iterations));
        return true;
    }

    /// A random solution.
    Individual scout() {
        return evaluate(Solution(problem_, problem_.draw(settings_.clusters, random), run_));
    }

    /// Algorithm 1: a random member of a random cluster becomes its centre.
    Individual update(const Individual& parent) {
        const Solution& before = *parent.solution;
        const auto slot = static_cast<Label>(random.below(before.clusters()));
        const Index row = draw_member(before, slot);
        if (row == before.medoids[slot] || run_.stopped()) return parent;
        Solution after = before;
        after.replace(problem_, slot, row, run_);
        return evaluate(std::move(after));
    }

private:
    /// Draws a strip by the weight of the cluster's rows in it, and then one of those.
    Index draw_member(const Solution& solution, Label slot) {
        const std::vector<float>& votes = problem_.votes();
        totals_.resize(problem_.strips().count());
        double total = 0;
        for (Index strip = 0; strip < std::ssize(totals_); ++strip) {
            totals_[strip] = total += sum_strip(strip, [&](Index i) {
                return simd::load(&solution.labels[i]) == slot ? simd::load(&votes[i])
                                                               : simd::Floats{};
            });
        }
        const Range rows = problem_.strips().columns(random.draw(totals_));
        totals_.resize(rows.size());
        total = 0;
        for (Index i = rows.begin; i < rows.end; ++i) {
            totals_[i - rows.begin] = total +=
                votes[i] * static_cast<float>(solution.labels[i] == slot);
        }
        return rows.begin + random.draw(totals_);
    }

    Individual evaluate(Solution solution) {
        const double value = settings_.fitness.value(problem_, solution, run_);
        Individual individual{std::make_shared<Solution>(std::move(solution)), value};
        if (!best_.solution || better(individual, best_)) best_ = individual;
        return individual;
    }

    const Problem& problem_;
    SwarmSettings settings_;
    Run& run_;
    Individual best_;
    std::vector<double> history_;
    Index iteration_ = 0;
    std::vector<double> totals_;
};

}  // namespace covey::medoids
