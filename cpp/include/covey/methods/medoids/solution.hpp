// A solution is k row indices, with each row's nearest and second-nearest medoid kept up to date.
#pragma once

#include <covey/distance/dissimilarity.hpp>
#include <covey/support/random.hpp>

namespace covey::medoids {

/// The rows to be clustered. All their weights are positive.
struct Problem {
    const Dissimilarity& distances;
    Weights weights;

    [[nodiscard]] Index rows() const { return distances.rows(); }
};

struct Solution {
    Indices medoids;
    Labels labels;
    /// Each row's distance to its own medoid, and to the nearest other.
    std::vector<double> near;
    std::vector<double> second;

    Solution(Indices medoids, Index rows)
        : medoids(std::move(medoids)), labels(rows), near(rows), second(rows) {}

    [[nodiscard]] Index clusters() const { return std::ssize(medoids); }
};

inline double deviation(const Problem& problem, const Solution& solution) {
    using Values = Eigen::Map<const Eigen::VectorXd>;
    return Values(problem.weights.data(), problem.rows())
        .dot(Values(solution.near.data(), problem.rows()));
}

/// Gives the columns `cols` of `from_medoids` the first of their nearest rows.
inline void find_nearest(const Dissimilarity& from_medoids, Range cols, Solution& solution) {
    std::fill_n(&solution.near[cols.begin], cols.size(), infinity);
    std::fill_n(&solution.second[cols.begin], cols.size(), infinity);
    for_each_tile(from_medoids, {0, from_medoids.rows()}, cols, [&](const Tile& tile) {
        Label* __restrict labels = &solution.labels[tile.first_col];
        double* __restrict near = &solution.near[tile.first_col];
        double* __restrict second = &solution.second[tile.first_col];
        for (Index r = 0; r < tile.rows; ++r) {
            const double* __restrict entries = tile.row(r);
            const auto label = static_cast<Label>(tile.first_row + r);
            for (Index j = 0; j < tile.cols; ++j) {
                const double distance = entries[j];
                const double nearest = near[j];
                const double runner_up = second[j];
                const double farther = distance > nearest ? distance : nearest;
                labels[j] += clearly_less(distance, nearest) * (label - labels[j]);
                second[j] = farther < runner_up ? farther : runner_up;
                near[j] = distance < nearest ? distance : nearest;
            }
        }
    });
}

/// Gives each column of `from_medoids` its nearest row. Fitting and predicting both end here.
inline Solution nearest_medoids(const Dissimilarity& from_medoids, Run& run) {
    Solution solution({}, from_medoids.cols());
    run.for_blocks(
        from_medoids.cols(), rows_per_task(from_medoids.rows() * from_medoids.cost()),
        [&](Index begin, Index end, int) { find_nearest(from_medoids, {begin, end}, solution); });
    return solution;
}

inline Solution nearest_medoids(const Dissimilarity& distances, Indices medoids, Run& run) {
    Solution solution = nearest_medoids(*distances.select(medoids, {}), run);
    solution.medoids = std::move(medoids);
    return solution;
}

/// During a search a medoid belongs to its own cluster even in a tie, so that none is empty.
inline void claim_medoids(Solution& solution) {
    for (Label slot = 0; slot < solution.clusters(); ++slot)
        solution.labels[solution.medoids[slot]] = slot;
}

inline Solution solution_of(const Problem& problem, Indices medoids, Run& run) {
    Solution solution = nearest_medoids(problem.distances, std::move(medoids), run);
    claim_medoids(solution);
    return solution;
}

/// Makes `row` the medoid of `slot`. Only rows that had the old one as their first or second choice
/// look at the others, so the work does not grow with k.
inline void replace_medoid(const Problem& problem, Solution& solution, Label slot, Index row,
                           Run& run) {
    const Index pair[]{std::exchange(solution.medoids[slot], row), row};
    const auto old_and_new = problem.distances.select(pair, {});
    const Index block = 4 * rows_per_task(4 * problem.distances.cost());
    run.for_blocks(problem.rows(), block, [&](Index begin, Index end, int) {
        Indices orphans(end - begin);
        Index count = 0;
        for_each_tile(*old_and_new, {0, 2}, {begin, end}, [&](const Tile& tile) {
            for (Index j = 0, i = tile.first_col; j < tile.cols; ++j, ++i) {
                const double near = solution.near[i];
                const double distance = tile.row(1)[j];
                const Label label = solution.labels[i];
                orphans[count] = i;
                count += (label == slot) | !clearly_less(solution.second[i], tile.row(0)[j]);
                const bool wins =
                    slot < label ? !clearly_less(near, distance) : clearly_less(distance, near);
                solution.labels[i] = wins ? slot : label;
                solution.second[i] = std::min(solution.second[i], std::max(near, distance));
                solution.near[i] = std::min(near, distance);
            }
        });
        if (count == 0) return;
        Solution found({}, count);
        find_nearest(*problem.distances.select(solution.medoids, IndexSpan(orphans).first(count)),
                     {0, count}, found);
        for (Index o = 0; o < count; ++o) {
            solution.labels[orphans[o]] = found.labels[o];
            solution.near[orphans[o]] = found.near[o];
            solution.second[orphans[o]] = found.second[o];
        }
    });
    claim_medoids(solution);
}

/// `count` distinct rows, drawn in proportion to their weights.
inline Indices random_medoids(const Problem& problem, Index count, Random& random) {
    std::vector<double> totals(problem.rows());
    std::partial_sum(problem.weights.begin(), problem.weights.end(), totals.begin());
    Mask taken(problem.rows());
    Indices medoids;
    while (std::ssize(medoids) < count) {
        Index row = random.draw(totals);
        // A few heavy rows would otherwise be drawn for ever.
        while (taken[row] != 0) row = random.below(problem.rows());
        taken[row] = 1;
        medoids.push_back(row);
    }
    return medoids;
}

}  // namespace covey::medoids
