// What a swarm can optimise. To add an index, write its file in `index/` and list it here.
#pragma once

#include <array>
#include <string_view>

#include <covey/index/davies_bouldin.hpp>
#include <covey/index/dunn.hpp>
#include <covey/index/silhouette.hpp>
#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

struct Fitness {
    std::string_view name;
    bool maximised;
    double (*value)(const Problem&, const Solution&, Run&);
    /// How strongly a solution of that value attracts: positive, and greater for better ones.
    double (*appeal)(double);

    [[nodiscard]] bool better(double a, double b) const {
        return maximised ? clearly_less(b, a) : clearly_less(a, b);
    }
};

/// `index(spreads, separation)`, where a cluster's spread is its mean distance to its medoid.
template <class Formula>
double of_spreads(const Problem& problem, const Solution& solution, Formula index) {
    const Index k = solution.clusters();
    std::vector<double> spreads(k);
    std::vector<double> totals(k);
    for (Index i = 0; i < problem.rows(); ++i) {
        spreads[solution.labels[i]] += problem.weights[i] * solution.near[i];
        totals[solution.labels[i]] += problem.weights[i];
    }
    std::ranges::transform(spreads, totals, spreads.begin(), std::divides());
    std::vector<double> apart(k * k);
    problem.distances.select({}, solution.medoids)->fill(solution.medoids, 0, k, apart.data(), k);
    return index(spreads, [&](Index a, Index b) { return apart[a * k + b]; });
}

inline double deviation_fitness(const Problem& problem, const Solution& solution, Run& /*run*/) {
    return deviation(problem, solution);
}

inline double dunn_fitness(const Problem& problem, const Solution& solution, Run& /*run*/) {
    return of_spreads(problem, solution, [](std::span<const double> spreads, auto apart) {
        return dunn(spreads, apart);
    });
}

inline double davies_bouldin_fitness(const Problem& problem, const Solution& solution,
                                     Run& /*run*/) {
    return of_spreads(problem, solution, [](std::span<const double> spreads, auto apart) {
        return davies_bouldin(spreads, apart);
    });
}

inline double silhouette_fitness(const Problem& problem, const Solution& solution, Run& run) {
    if (solution.clusters() < 2) return -1;
    return silhouettes(problem.distances, solution.labels, problem.weights, Silhouette::swarm, run)
        .score;
}

inline constexpr std::array fitnesses{
    Fitness{"deviation", false, &deviation_fitness, [](double value) { return 1 / value; }},
    Fitness{"dunn", true, &dunn_fitness, [](double value) { return value; }},
    Fitness{"davies_bouldin", false, &davies_bouldin_fitness,
            [](double value) { return 1 / (1 + value); }},
    Fitness{"silhouette", true, &silhouette_fitness, [](double value) { return 1 + value; }},
};

}  // namespace covey::medoids
