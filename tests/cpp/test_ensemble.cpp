#include <covey/methods/ensemble/ensemble.hpp>

#include <algorithm>
#include <numbers>
#include <vector>

#include "check.hpp"

namespace ensemble_test {
namespace {

using namespace covey;
using namespace covey::ensemble;

Matrix<double> cloud(Index rows, Index cols) {
    Random random(rows);
    Matrix<double> points(rows, cols);
    std::generate_n(points.data(), points.size(), [&] { return random.normal(); });
    return points;
}

/// Even rows lie on the inner ring and odd rows on the outer.
Matrix<double> two_rings(Index rows) {
    Matrix<double> points = 0.05 * cloud(rows, 2);
    Random random(1);
    for (Index i = 0; i < rows; ++i) {
        const double angle = random.uniform(0, 2 * std::numbers::pi);
        points(i, 0) += (i % 2 == 0 ? 1 : 2) * std::cos(angle);
        points(i, 1) += (i % 2 == 0 ? 1 : 2) * std::sin(angle);
    }
    return points;
}

TEST_CASE("the tree finds the neighbours that brute force finds") {
    Run run({.threads = 3});
    for (const auto& [rows, cols] : {std::pair{2, 1}, {15, 3}, {17, 2}, {333, 2}, {130, 40}}) {
        const KdTree tree(cloud(rows, cols).cast<float>(), run);
        const int count = std::min(most_neighbors, rows - 1);
        const std::vector<Link> found = nearest_neighbors(tree, count, run);
        for (Index i = 0; i < rows; ++i) {
            std::vector<float> lengths(rows);
            for (Index j = 0; j < rows; ++j)
                lengths[j] = (tree.rows.row(i) - tree.rows.row(j)).norm();
            std::vector<float> sorted = lengths;
            std::ranges::sort(sorted);
            for (int rank = 0; rank < count; ++rank) {
                const Link link = found[i * count + rank];
                CHECK(check::near(link.length, sorted[rank + 1], 2e-5));
                CHECK(check::near(link.length, lengths[link.to], 2e-5));
            }
        }
    }
}

TEST_CASE("the search by landmarks finds the nearest of all nodes") {
    Run run({.threads = 3});
    for (const Index cols : {1, 2, 3}) {
        const Matrix<double> rows = 1.5 * cloud(5000, cols);
        const Matrix<double> nodes = cloud(700, cols);
        CHECK(nearest_nodes(points_of(rows), nodes, run) ==
              nearest_centers(points_of(rows), nodes, run));
    }
}

TEST_CASE("links are mutual and join far groups") {
    Matrix<double> rows = cloud(1500, 2);
    for (Index i = 0; i < rows.rows(); ++i) rows(i, 0) += 50 * static_cast<double>(i % 7);
    Run run({.threads = 3});
    const DensityGraph graph = density_graph(points_of(rows), run);
    Components components(graph.size());
    for (Label i = 0; i < graph.size(); ++i) {
        for (const Link& link : graph.links_of(i)) {
            CHECK(std::ranges::count(graph.links_of(link.to), i, &Link::to) > 0);
            components.join(i, link.to);
        }
    }
    CHECK(std::ranges::max(components.labels()) == 0);
}

TEST_CASE("a valley parts two rings, and none parts their halves") {
    const Matrix<double> rows = two_rings(1000);
    Run run;
    const DensityGraph graph = density_graph(points_of(rows), run);
    Labels by_ring(rows.rows());
    Labels by_side(rows.rows());
    for (Label i = 0; i < rows.rows(); ++i) {
        by_ring[i] = i % 2;
        by_side[i] = rows(i, 0) > 0 ? 1 : 0;
    }
    CHECK(valleys_between(graph, by_ring, run).at(0).significance > 3);
    CHECK(valleys_between(graph, by_side, run).at(0).significance < -1);
}

TEST_CASE("the leading eigenvectors of a cycle are its slowest waves") {
    constexpr Label size = 150;
    std::vector<Edge> edges(size);
    for (Label j = 0; j < size; ++j) edges[j] = {j, (j + 1) % size, 0.5};
    Random random(0);
    Run run;
    const Matrix<double> vectors = leading_eigenvectors(edges, size, 3, random, run);
    const Matrix<double> image = times(edges, vectors);
    for (const Index j : {0, 1, 2}) {
        const double value = j == 0 ? 1 : std::cos(2 * std::numbers::pi / size);
        CHECK(check::near(vectors.col(j).norm(), 1));
        CHECK((image.col(j) - value * vectors.col(j)).norm() < 1e-6);
    }
}

TEST_CASE("nine-point weights follow equations 3 to 5") {
    const Matrix<double> rows = cloud(300, 2);
    constexpr double radius = 0.5;
    Random random(0);
    Run run;
    const LocalClusters nodes = base_rounds(points_of(rows), 3, radius, random, run);
    CHECK(std::ranges::count(nodes.owners, -1) < 9);
    const auto edges = cluster_graph(points_of(rows), nodes, radius, Similarity::nine_point, run);
    CHECK(edges.size() > 50);
    for (const auto& [a, b, weight] : edges) {
        double count = 0;
        for (Index i = 0; i < rows.rows(); ++i) {
            double nearest = infinity;
            for (int q = 1; q <= 9; ++q) {
                const auto point =
                    (q * nodes.centers.row(a) + (10 - q) * nodes.centers.row(b)) / 10;
                nearest = std::min(nearest, (rows.row(i) - point).norm());
            }
            if (nearest <= radius && nodes.owners[i] != a && nodes.owners[i] != b) ++count;
        }
        CHECK(check::near(weight, count / (nodes.centers.row(a) - nodes.centers.row(b)).norm()));
    }
}

TEST_CASE("meta-clusters merge by average link") {
    const std::vector<Edge> edges{{0, 1, 8}, {1, 2, 2}, {2, 3, 8}, {3, 4, 4}, {0, 2, 1}};
    Run run;
    // The median is 4; {2, 3} to {4} averages 2, and {0, 1} to {2, 3, 4} averages 0.5.
    CHECK(merge_meta_clusters(5, edges, 1.0, run) == Labels{0, 0, 1, 1, 2});
    CHECK(merge_meta_clusters(5, edges, 0.2, run) == Labels{0, 0, 1, 1, 1});
    CHECK(merge_meta_clusters(5, edges, 0.1, run) == Labels{0, 0, 0, 0, 0});
}

TEST_CASE("the ensemble finds two rings on any number of threads") {
    const Matrix<double> rows = two_rings(1000);
    for (EnsembleOptions options : {EnsembleOptions{}, {.clusters = 2, .radius = 0.2}}) {
        options.control.threads = 1;
        const EnsembleResult result = ensemble_kmeans(rows, options);
        for (Label i = 0; i < rows.rows(); ++i) CHECK(result.labels[i] == i % 2);
        options.control.threads = 3;
        CHECK(ensemble_kmeans(rows, options).nodes == result.nodes);
    }
    CHECK_THROWS_AS(ensemble_kmeans(rows, {.radius = -1}), std::invalid_argument);
}

}  // namespace
}  // namespace ensemble_test
