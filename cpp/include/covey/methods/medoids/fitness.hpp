// What a swarm can optimise: the deviation, or any of the internal indices.
#pragma once

#include <covey/index/indices.hpp>
#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

struct Fitness {
    std::string_view name = "deviation";
    double best = 0;
    double worst = infinity;
    /// Null for the deviation.
    double (*index)(const Clustering&, Run&) = nullptr;

    [[nodiscard]] bool better(double a, double b) const {
        // Solutions of equal worth may differ by the rounding of floats.
        const double margin = std::isfinite(a) ? 2e-7 * std::abs(a) : 0;
        return best > worst ? a - margin > b : a + margin < b;
    }

    /// How strongly a solution of that value attracts: positive, and greater for better ones.
    [[nodiscard]] double appeal(double value) const {
        if (index == nullptr) return 1 / value;
        return best > worst ? value - worst : 1 / (1 + value - best);
    }

    [[nodiscard]] double value(const Problem& problem, const Solution& solution, Run& run) const {
        if (index == nullptr) return problem.unscaled(solution.deviation(problem));
        const Weights weights = problem.weights();
        std::vector<double> spreads(solution.clusters());
        std::vector<double> totals(solution.clusters());
        for (Index i = 0; i < problem.rows(); ++i) {
            spreads[solution.labels[i]] += weights[i] * solution.near[i] * problem.strips().unit();
            totals[solution.labels[i]] += weights[i];
        }
        std::ranges::transform(spreads, totals, spreads.begin(), std::divides());
        const LabelSpan labels = LabelSpan(solution.labels).first(problem.rows());
        return score({problem.distances(), labels, weights, solution.medoids, true, 1, spreads},
                     run);
    }

    [[nodiscard]] double score(const Clustering& clustering, Run& run) const {
        return clustering.medoids.size() < 2 ? worst : index(clustering, run);
    }
};

inline std::vector<Fitness> fitnesses() {
    std::vector<Fitness> all(1);
    for_each_listed<InternalIndices>([&]<class Item>(Item) {
        using Entry = typename Item::type;
        all.push_back({Entry::name, Entry::best, Entry::worst, &Entry::score});
    });
    return all;
}

}  // namespace covey::medoids
