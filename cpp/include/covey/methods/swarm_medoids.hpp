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
    /// they agree, and otherwise eight.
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

template <class List>
const auto& named(const List& list, std::string_view name, const char* complaint) {
    const auto found = std::ranges::find(list, name, &List::value_type::name);
    require(found != list.end(), complaint);
    return *found;
}

inline Plan plan_of(const SwarmOptions& options) {
    require(options.clusters >= 0 && options.max_clusters >= 2, "too few clusters were asked for");
    require(options.population > 0 && options.iterations >= 0 && options.starts >= 0,
            "the population must be positive, and the iterations and starts not negative");
    require(options.sample_size >= 0, "the sample size must not be negative");
    const Fitness& fitness = named(fitnesses, options.fitness, "there is no fitness of that name");
    return {named(algorithms, options.algorithm, "there is no algorithm of that name"),
            {fitness, options.clusters, options.population, options.iterations,
             options.starts == 1 ? 0.7 : 0},
            options.starts,
            options.sample_size,
            options.polish && fitness.value == &deviation_fitness};
}

/// The rows of a problem that pass a test, as a problem that copies nothing if all do.
class Kept {
public:
    Kept(const Dissimilarity& distances, Weights weights, FunctionRef<bool(Index)> passes)
        : whole_(distances) {
        for (Index i = 0; i < distances.rows(); ++i) {
            if (passes(i)) sample_.add(i, weights.empty() ? 1 : weights[i]);
        }
        if (sample_.size() < distances.rows()) part_ = distances.select(sample_.rows, sample_.rows);
    }

    [[nodiscard]] const Sample& sample() const { return sample_; }
    [[nodiscard]] Problem problem() const { return {part_ ? *part_ : whole_, sample_.weights}; }

private:
    const Dissimilarity& whole_;
    Sample sample_;
    Dissimilarity::Owner part_;
};

inline Found search_for(const Problem& problem, Plan plan, Index clusters, const Indices& hint,
                        const Random& random, Run& run) {
    plan.swarm.clusters = clusters;
    if (plan.sample_size == 0) plan.sample_size = std::max<Index>(1024, 16 * clusters);
    return search(problem, plan, hint, random, run);
}

/// Counts the groups on a sample, and searches for that many among the rows that are no strays.
inline Found search_any_count(const Problem& problem, const Plan& plan, Index most,
                              std::map<Index, double>& scores, Random random, Run& run) {
    most = std::min(most, problem.rows());
    const Sampler sampler = rough_sampler(problem, most, random, run);
    const Index size = plan.sample_size > 0 ? plan.sample_size : std::max<Index>(1536, 15 * most);
    const Count count = count_groups(problem, sampler.draw(size, random), most, random, run);
    scores = count.scores;
    const Index clusters = std::ssize(count.medoids);
    if (count.reach == infinity)
        return search_for(problem, plan, clusters, count.medoids, random, run);

    const Solution rough = solution_of(problem, count.medoids, run);
    const Kept kept(problem.distances, problem.weights,
                    [&](Index i) { return !clearly_less(count.reach, rough.near[i]); });
    Indices hint = count.medoids;
    for (Index& row : hint)
        row = std::ranges::lower_bound(kept.sample().rows, row) - kept.sample().rows.begin();
    return {kept.sample().rows_at(
        search_for(kept.problem(), plan, clusters, hint, random, run).medoids)};
}

}  // namespace medoids

inline SwarmResult swarm_medoids(const Dissimilarity& distances, const SwarmOptions& options,
                                 Run& run) {
    using namespace medoids;
    require_square(distances);
    check_weights(options.weights, distances.rows());
    require(options.clusters <= distances.rows(), "there are more clusters than rows");
    const Plan plan = plan_of(options);
    const Kept kept(distances, options.weights,
                    [&](Index i) { return options.weights.empty() || options.weights[i] > 0; });
    const Problem problem = kept.problem();

    SwarmResult result;
    const Random random(options.seed);
    const Index asked = std::min(options.clusters, problem.rows());
    const Found found = asked > 0 ? search_for(problem, plan, asked, {}, random, run)
                                  : search_any_count(problem, plan, options.max_clusters,
                                                     result.k_scores, random, run);
    Solution solution =
        settle(problem, found.medoids, std::max(asked, std::ssize(found.medoids)), run);
    result.deviation = deviation(problem, solution);
    require(std::isfinite(result.deviation), "the distances are not finite");
    result.objective = plan.swarm.fitness.value(problem, solution, run);
    result.history = found.history;
    if (result.history.empty()) result.history.emplace_back();
    result.history.back() = result.objective;
    result.medoids = kept.sample().rows_at(solution.medoids);
    if (problem.rows() < distances.rows())
        solution = nearest_medoids(distances, result.medoids, run);
    result.fences = fences_of(solution, options.weights, run);
    result.outliers = beyond_fences(solution, result.fences, &distances, run);
    result.labels = std::move(solution.labels);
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
