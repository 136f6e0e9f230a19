// SwarmMedoids: k real rows as centres, under any dissimilarity, with no n x n matrix.
#pragma once

#include <string>

#include <covey/distance/metrics.hpp>
#include <covey/methods/medoids/count.hpp>
#include <covey/methods/medoids/search.hpp>

namespace covey {

struct SwarmOptions {
    /// 0 takes the k at which the silhouette peaks.
    Index clusters = 0;
    /// The bound of that search; its time grows with the logarithm.
    Index max_clusters = 100;
    /// "bee", "firefly" or "bat".
    std::string algorithm = "bee";
    /// "deviation", "dunn", "davies_bouldin" or "silhouette". The others favour one-row clusters,
    /// and the silhouette takes time quadratic in the rows.
    std::string fitness = "deviation";
    /// More individuals and iterations help the swarm, but matter little before a polish.
    Index population = 5;
    Index iterations = 5;
    /// Independent swarms, of which the best wins; the time grows in proportion. 0 takes two if
    /// they agree, and otherwise four.
    Index starts = 0;
    /// Ends with swaps until none lowers the deviation. Other fitnesses are never polished.
    bool polish = true;
    /// A larger table is searched on samples of this size; a polish takes time quadratic in it.
    /// 0 chooses by k.
    Index sample_size = 0;
    std::uint64_t seed = 0;
    /// One for each row. A row of weight zero is labelled, but has no other effect.
    Weights weights = {};
    Control control = {};

    /// The published settings.
    static SwarmOptions paper(Index clusters, std::string algorithm = "bee") {
        return {.clusters = clusters,
                .algorithm = std::move(algorithm),
                .fitness = "dunn",
                .population = 10,
                .iterations = 50,
                .starts = 1,
                .polish = false,
                .sample_size = std::numeric_limits<Index>::max()};
    }
};

struct SwarmResult {
    /// Fewer than were asked for if there are too few distinct rows.
    Indices medoids;
    Labels labels;
    Mask outliers;
    covey::medoids::Fences fences;
    /// The weighted sum of all rows' distances to their medoids.
    double deviation = 0;
    /// The fitness on all rows, and the winning start's after each iteration.
    double objective = 0;
    std::vector<double> history;
    /// The silhouette of each eligible k, less three times its rise within the next doubling.
    std::map<Index, double> k_scores;
};

namespace medoids {

inline Plan plan_of(const SwarmOptions& options) {
    require(options.clusters >= 0 && options.max_clusters >= 2, "too few clusters were asked for");
    require(options.population > 0 && options.iterations >= 0 && options.starts >= 0,
            "the population must be positive, and the iterations and starts not negative");
    require(options.sample_size >= 0, "the sample size must not be negative");
    const Fitness fitness = find_named(fitnesses(), options.fitness, "fitness");
    return {find_named(algorithms(), options.algorithm, "algorithm"),
            {fitness, options.clusters, options.population, options.iterations,
             options.starts == 1 ? 0.7 : 0},
            options.starts,
            options.sample_size,
            options.polish && fitness.index == nullptr};
}

/// The rows that pass a test.
inline Sample rows_where(Index rows, Weights weights, FunctionRef<bool(Index)> passes) {
    Sample sample;
    sample.rows.reserve(rows);
    sample.weights.reserve(rows);
    for (Index i = 0; i < rows; ++i) {
        if (passes(i)) sample.add(i, weights.empty() ? 1 : weights[i]);
    }
    return sample;
}

/// Counts the groups on a sample, and searches for that many among the rows that are no strays.
inline Found search_any_count(Problem& problem, const Plan& plan, Index most,
                              std::map<Index, double>& scores, Random random, Run& run) {
    most = std::min(most, problem.rows());
    const Sampler sampler = rough_sampler(problem, most, random, run);
    const Index size = plan.sample_size > 0 ? plan.sample_size : std::max<Index>(1536, 15 * most);
    const Count count = count_groups(problem, sampler.draw(size, random), most, random, run);
    scores = count.scores;
    const Index clusters = std::ssize(count.medoids);
    if (count.reach == infinity) return search(problem, plan, clusters, count.medoids, random, run);

    const Clusters rough(problem.exact(), count.medoids, run);
    const auto within_reach = [&](Index i) { return rough.near[i] <= 1.0001 * count.reach; };
    Problem kept(problem.exact(), rows_where(problem.rows(), problem.weights(), within_reach));
    Indices hint = count.medoids;
    for (Index& row : hint)
        row = std::ranges::lower_bound(kept.sample().rows, row) - kept.sample().rows.begin();
    return {kept.sample().rows_at(search(kept, plan, clusters, hint, random, run).medoids)};
}

}  // namespace medoids

inline SwarmResult swarm_medoids(const Dissimilarity& distances, const SwarmOptions& options,
                                 Run& run) {
    using namespace medoids;
    require_square(distances);
    check_weights(options.weights, distances.rows());
    require(options.clusters <= distances.rows(), "there are more clusters than rows");
    const Plan plan = plan_of(options);
    const auto counts = [&](Index i) { return options.weights.empty() || options.weights[i] > 0; };
    Problem problem(distances, rows_where(distances.rows(), options.weights, counts));

    SwarmResult result;
    const Random random(options.seed);
    const Index asked = std::min(options.clusters, problem.rows());
    const Found found = asked > 0 ? search(problem, plan, asked, {}, random, run)
                                  : search_any_count(problem, plan, options.max_clusters,
                                                     result.k_scores, random, run);
    const Weights weights = problem.weights();
    Clusters clusters = settle(problem.exact(), weights, found.medoids, asked, run);
    result.deviation =
        std::transform_reduce(weights.begin(), weights.end(), clusters.near.begin(), 0.0);
    require(std::isfinite(result.deviation), "the distances are not finite");
    const Fitness& fitness = plan.swarm.fitness;
    result.objective =
        fitness.index == nullptr
            ? result.deviation
            : fitness.score({problem.exact(), clusters.labels, weights, clusters.medoids, true},
                            run);
    result.history = found.history;
    if (result.history.empty()) result.history.emplace_back();
    // The search knew its last value only as well as floats allow.
    std::ranges::replace(result.history, double{result.history.back()}, result.objective);
    result.medoids = problem.sample().rows_at(clusters.medoids);
    if (problem.rows() < distances.rows()) clusters = {distances, result.medoids, run};
    result.fences = fences_of(clusters, options.weights, run);
    result.outliers = beyond_fences(clusters, result.fences, &distances, run);
    result.labels = std::move(clusters.labels);
    return result;
}

/// Make `distances` with `table_distance<Heom>(table)`, `pairwise(items, function)` or
/// `precomputed`.
inline SwarmResult swarm_medoids(const Dissimilarity& distances, const SwarmOptions& options = {}) {
    Run run(options.control);
    return swarm_medoids(distances, options, run);
}

/// HEOM on the rows of a matrix, in which NaN is a missing cell.
template <class Derived>
SwarmResult swarm_medoids(const Eigen::MatrixBase<Derived>& points,
                          const SwarmOptions& options = {}) {
    const Eigen::Ref<const Matrix<double>> numbers = points.template cast<double>();
    return swarm_medoids(*table_distance<Heom>({.numbers = numbers}), options);
}

}  // namespace covey
