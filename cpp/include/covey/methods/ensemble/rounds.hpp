// The paper's base clusterings: k-means again and again on the rows that no centre covers yet.
#pragma once

#include <numeric>
#include <vector>

#include <covey/kmeans/nearest.hpp>
#include <covey/kmeans/seeding.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey::ensemble {

/// The graph's cost grows with the square of this.
inline constexpr Index most_nodes = 5000;

struct LocalClusters {
    Matrix<double> centers;
    /// The centre that covers each row, or -1.
    Labels owners;
};

/// k-means whose centres see only the rows within `radius`: the valid local clusters of Eq. 2.
inline LocalClusters limited_kmeans(const Points<double>& points, Index clusters, double radius,
                                    Random& random, Run& run) {
    constexpr int most_iterations = 100;
    LocalClusters found{.centers = random_centers(points, clusters, random), .owners = {}};
    ClusterSums sums(found.centers.rows(), {points.row(0), points.row(0) + points.cols});
    std::vector<double> errors;
    Mask beyond(points.rows);
    double previous = infinity;
    for (int iteration = 1;; ++iteration) {
        found.owners = nearest_centers(points, found.centers, run);
        errors = squared_errors(points, found.centers, found.owners, run);
        double total = 0;
        for (Index i = 0; i < points.rows; ++i) {
            total += points.weight(i) * errors[i];
            beyond[i] = static_cast<std::uint8_t>(errors[i] > radius * radius);
        }
        if (!(total < previous * (1 - 1e-12)) || iteration == most_iterations) break;
        previous = total;
        sums.rebuild(points, found.owners, run, beyond);
        sums.write_means(found.centers);
    }
    for (Index i = 0; i < points.rows; ++i) {
        if (beyond[i] != 0) found.owners[i] = -1;
    }
    return found;
}

/// Algorithm 1 (Eq. 7-10). Rounds go on while `clusters`^2 rows are uncovered, or the nodes are
/// fewer than the clusters.
inline LocalClusters base_rounds(const Points<double>& points, Index clusters, double radius,
                                 Random& random, Run& run) {
    std::vector<Index> uncovered(points.rows);
    std::iota(uncovered.begin(), uncovered.end(), Index{0});
    Labels owners(points.rows, -1);
    std::vector<double> centers;
    Label nodes = 0;
    while (!uncovered.empty() &&
           (nodes < clusters || (std::ssize(uncovered) >= clusters * clusters && !run.stopped()))) {
        const Matrix<double> rows = copy_rows(points, uncovered);
        std::vector<double> weights;
        if (!points.weights.empty()) {
            for (const Index i : uncovered) weights.push_back(points.weights[i]);
        }
        const LocalClusters round = limited_kmeans(
            points_of(rows, weights), std::min(clusters, rows.rows()), radius, random, run);
        Labels node_of(round.centers.rows(), -1);
        for (Index i = 0; i < rows.rows(); ++i) {
            const Label center = round.owners[i];
            if (center < 0) continue;
            if (node_of[center] < 0) {
                node_of[center] = nodes++;
                centers.insert(centers.end(), &round.centers(center, 0),
                               &round.centers(center, 0) + points.cols);
            }
            owners[uncovered[i]] = node_of[center];
        }
        const auto covered = std::erase_if(uncovered, [&](Index i) { return owners[i] >= 0; });
        require(covered > 0 && nodes <= most_nodes,
                "the radius is too small: it takes more than 5000 nodes to cover the rows");
        run.report(0.5 -
                   0.5 * static_cast<double>(uncovered.size()) / static_cast<double>(points.rows));
    }
    return {.centers = MatrixView<double>(centers.data(), nodes, points.cols),
            .owners = std::move(owners)};
}

}  // namespace covey::ensemble
