// k-means: seeding, Lloyd's iterations and the best of several starts.
#pragma once

#include <covey/kmeans/result.hpp>
#include <covey/kmeans/summary.hpp>
#include <covey/support/finite.hpp>

namespace covey {

enum class Seeding : std::uint8_t { plus_plus, random_rows };

struct KMeansOptions {
    Index clusters = 8;
    /// Random rows cost nothing but end in much worse optima.
    Seeding seeding = Seeding::plus_plus;
    /// If not empty, the one start; `seeding` and `starts` are then ignored.
    Matrix<double> initial_centers = {};
    /// The best of these is kept. `tabu_kmeans` uses the same time better.
    int starts = 1;
    int max_iterations = 300;
    /// Stop once the squared shift of all centres is below this share of the mean column variance.
    double tolerance = 1e-4;
    /// Leave rows beyond median + 4.4478 MAD of their cluster out of its mean. Costs a full pass
    /// over the rows in each iteration.
    bool exclude_outliers = false;
    std::uint64_t seed = 0;
    Weights weights = {};
    Control control = {};
};

inline void require_clusters(Index clusters, Index rows) {
    require(clusters >= 1 && clusters <= rows,
            "the number of clusters must be between 1 and the number of rows");
}

/// The columns' mean variance, unweighted as in scikit-learn.
template <class T>
double mean_variance(Points<T> points, Run& run) {
    points.weights = {};
    const Labels one_cluster(points.rows);
    const Matrix<double> mean = cluster_means(points, one_cluster, 1, run);
    return sum_of_squares(points, mean, one_cluster, run) /
           static_cast<double>(points.rows * points.cols);
}

/// The best of several seedings of a sample, each after a few Lloyd steps.
inline Matrix<double> best_seeding(const Points<double>& sample, Index clusters, Index attempts,
                                   const Random& streams, Run& run) {
    const PreparedPoints prepared(sample, run);
    std::vector<Matrix<double>> centers(attempts);
    std::vector<double> costs(attempts, infinity);
    run.parallel_for(attempts, [&](Index attempt, int) {
        if (attempt > 0 && run.stopped()) return;
        Random random = streams.stream(attempt);
        Assigner<double> assigner(prepared, run);
        Partition state = assigner.start(kmeans_plus_plus(sample, clusters, random, run));
        lloyd(assigner, state, {.max_iterations = 5});
        costs[attempt] = assigner.inertia(state);
        centers[attempt] = std::move(state.centers);
    });
    // The margin keeps the first of equal partitions, whatever the rounding.
    const double enough = std::ranges::min(costs) * (1 + 1e-9);
    const auto best = std::ranges::find_if(costs, [&](double cost) { return !(cost > enough); });
    return std::move(centers[best - costs.begin()]);
}

template <class T>
Matrix<double> seed_centers(const Points<T>& points, const KMeansOptions& options, Random random,
                            Run& run) {
    if (options.initial_centers.size() > 0) return options.initial_centers;
    if (options.seeding == Seeding::random_rows)
        return random_centers(points, options.clusters, random);
    // Capped distances point less clearly to groups without a centre, so more rows are tried.
    const SeedingOptions seeding = options.exclude_outliers
                                       ? SeedingOptions{.trials = 32, .trimmed = trimmed_share}
                                       : SeedingOptions{};
    const Index enough_rows = std::max<Index>(4096, 48 * options.clusters);
    if (points.rows <= 2 * enough_rows)
        return kmeans_plus_plus(points, options.clusters, random, run, seeding);
    const Summary summary = summarize(points, enough_rows, random, run);
    // Beside the passes over a table this much larger, more attempts cost little.
    const Index attempts = std::min<Index>(points.rows / enough_rows / 32, 4);
    if (attempts > 1 && !options.exclude_outliers)
        return best_seeding(summary.points(), options.clusters, attempts, random, run);
    return kmeans_plus_plus(summary.points(), options.clusters, random, run, seeding);
}

/// The sum of squares with the largest `trimmed_share` of the errors capped. Starts that exclude
/// outliers compete on this, or one that spends a centre on outliers would win.
template <class T>
double capped_inertia(const Points<T>& points, const Matrix<double>& centers, const Labels& labels,
                      Run& run) {
    const std::vector<double> errors = squared_errors(points, centers, labels, run);
    const double cap = trimming_point(errors, points.weights);
    double cost = 0;
    for (Index i = 0; i < points.rows; ++i) cost += points.weight(i) * std::min(errors[i], cap);
    return cost;
}

template <class T>
KMeansResult kmeans(const Points<T>& points, const KMeansOptions& options, Run& run) {
    require_clusters(options.clusters, points.rows);
    require(options.starts >= 1 && options.max_iterations >= 1,
            "starts and max_iterations must be positive");
    require(options.tolerance >= 0, "the tolerance must not be negative");
    const Matrix<double>& given = options.initial_centers;
    require(given.size() == 0 || (given.rows() == options.clusters && given.cols() == points.cols &&
                                  given.allFinite()),
            "the initial centres must be finite, one for each cluster and as wide as the points");

    const PreparedPoints prepared(points, run);
    const int starts = given.size() > 0 ? 1 : options.starts;
    const auto one_start = [&](Index start, double variance) {
        Assigner<T> assigner(prepared, run);
        Partition state =
            assigner.start(seed_centers(points, options, Random(options.seed).stream(start), run));
        // Outliers would inflate the variance and end the iterations early.
        if (options.exclude_outliers) {
            variance = capped_inertia(points, state.centers, state.labels, run) /
                       (points.total_weight() * static_cast<double>(points.cols));
        }
        const int iterations = lloyd(assigner, state,
                                     {.max_iterations = options.max_iterations,
                                      .least_shift = options.tolerance * variance,
                                      .exclude_outliers = options.exclude_outliers,
                                      .reports = starts == 1});
        return result_of(assigner, std::move(state), iterations, options.exclude_outliers);
    };
    const double variance =
        options.tolerance > 0 && !options.exclude_outliers ? mean_variance(points, run) : 0;
    if (starts == 1) return one_start(0, variance);

    // Small tables are parallel over starts, large ones over rows.
    const bool small = points.rows * points.cols * options.clusters < (Index{1} << 23);
    std::vector<KMeansResult> batch(small ? std::min(starts, 4 * run.threads()) : 1);
    KMeansResult best;
    double best_cost = infinity;
    for (Index done = 0; done < starts && (done == 0 || !run.stopped());
         done += std::ssize(batch)) {
        batch.resize(std::min<Index>(std::ssize(batch), starts - done));
        run.parallel_for(std::ssize(batch),
                         [&](Index s, int) { batch[s] = one_start(done + s, variance); });
        for (KMeansResult& result : batch) {
            const double cost = options.exclude_outliers
                                    ? capped_inertia(points, result.centers, result.labels, run)
                                    : result.inertia;
            // The margin keeps the first of equal partitions, whatever the rounding.
            if (cost >= best_cost * (1 - 1e-12)) continue;
            best_cost = cost;
            best = std::move(result);
        }
        run.report(static_cast<double>(done + std::ssize(batch)) / starts);
    }
    return best;
}

template <class Derived>
KMeansResult kmeans(const Eigen::MatrixBase<Derived>& points, const KMeansOptions& options = {}) {
    return run_checked(points, options,
                       [&](const auto& rows, Run& run) { return kmeans(rows, options, run); });
}

}  // namespace covey
