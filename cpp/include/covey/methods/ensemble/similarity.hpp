// The paper's cluster graph: nodes are alike if many rows lie between them.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <covey/methods/ensemble/model.hpp>
#include <covey/methods/ensemble/rounds.hpp>

namespace covey {

enum class Similarity : std::uint8_t {
    /// Eq. 11: the rows within the radius of the midpoint.
    midpoint,
    /// Eq. 3-5: the rows of neither node within the radius of nine points between them.
    nine_point
};

namespace ensemble {

/// A block of rows as one node sees it. Distances to any point between two nodes follow from
/// these, so that a pair costs the same in any dimension.
struct Sight {
    static constexpr int rows = 128;
    /// Squared distances, in radii.
    std::array<float, rows> squares;
    float least;
};

/// The weight of the rows near the segment from `a` to `b`, whose squared length is `span`.
/// By Stewart's theorem, |x - (a + t (b - a))|^2 = (1 - t) |x - a|^2 + t |x - b|^2 - t (1 - t)
/// span.
inline double weight_between(const Sight& a, const Sight& b, float span, const float* weights,
                             Similarity similarity) {
    const int first = similarity == Similarity::midpoint ? 5 : 1;
    const auto nearest = [&](auto from_a, auto from_b) {
        auto least = from_a + from_b;
        for (int q = first; q <= 10 - first; ++q) {
            const float t = static_cast<float>(q) / 10;
            least = simd::min(least, (1 - t) * from_a + t * from_b - t * (1 - t) * span);
        }
        return least;
    };
    if (nearest(a.least, b.least) > 1) return 0;
    simd::Floats total{};
    for (int r = 0; r < Sight::rows; r += simd::lanes<float>) {
        const simd::Floats square = nearest(simd::load(&a.squares[r]), simd::load(&b.squares[r]));
        total += square <= 1 ? simd::load(weights + r) : simd::Floats{};
    }
    return simd::sum(total);
}

/// The pairs of nodes at most four radii apart, with their squared distance in radii as the weight.
inline std::vector<std::vector<Edge>> close_pairs(const Matrix<double>& centers, double radius,
                                                  Run& run) {
    std::vector<std::vector<Edge>> pairs(centers.rows());
    run.parallel_for(centers.rows(), [&](Index a, int) {
        for (auto b = static_cast<Label>(a + 1); b < centers.rows(); ++b) {
            const double span = squared_distance(&centers(a, 0), &centers(b, 0), centers.cols()) /
                                (radius * radius);
            if (span <= 16) pairs[a].push_back({static_cast<Label>(a), b, span});
        }
    });
    return pairs;
}

/// Eq. 6, with the weights of Eq. 11 or of Eq. 3-5.
inline std::vector<Edge> cluster_graph(const Points<double>& points, const LocalClusters& nodes,
                                       double radius, Similarity similarity, Run& run) {
    const Index count = nodes.centers.rows();
    const std::vector<std::vector<Edge>> pairs = close_pairs(nodes.centers, radius, run);
    std::vector<std::vector<double>> between(count);
    for (Index a = 0; a < count; ++a) between[a].resize(pairs[a].size());
    // Rows of one node share a block, so that most pairs can skip it.
    std::vector<Index> order(points.rows);
    std::iota(order.begin(), order.end(), Index{0});
    std::ranges::stable_sort(order, {}, [&](Index i) { return nodes.owners[i]; });

    constexpr float unseen = 1e30F;
    const double mean_weight = points.total_weight() / static_cast<double>(points.rows);
    std::vector<Sight> sights(count);
    std::array<float, Sight::rows> weights{};
    for (Index first = 0; first < points.rows; first += Sight::rows) {
        const auto block =
            std::span(order).subspan(first, std::min<Index>(Sight::rows, points.rows - first));
        for (Index r = 0; r < std::ssize(block); ++r)
            weights[r] = static_cast<float>(points.weight(block[r]) / mean_weight);
        run.for_blocks(count, 64, [&](Index begin, Index end, int) {
            for (Index j = begin; j < end; ++j) {
                sights[j].squares.fill(unseen);
                for (Index r = 0; r < std::ssize(block); ++r) {
                    if (similarity == Similarity::nine_point && nodes.owners[block[r]] == j)
                        continue;
                    const double square =
                        squared_distance(points.row(block[r]), &nodes.centers(j, 0), points.cols);
                    sights[j].squares[r] =
                        static_cast<float>(std::min<double>(square / (radius * radius), unseen));
                }
                sights[j].least = std::ranges::min(sights[j].squares);
            }
        });
        run.for_blocks(count, 64, [&](Index begin, Index end, int) {
            for (Index a = begin; a < end; ++a) {
                for (Index e = 0; e < std::ssize(pairs[a]); ++e) {
                    const Edge& pair = pairs[a][e];
                    between[a][e] +=
                        weight_between(sights[a], sights[pair.b], static_cast<float>(pair.weight),
                                       weights.data(), similarity);
                }
            }
        });
        run.stopped();
    }

    std::vector<Edge> edges;
    for (Index a = 0; a < count; ++a) {
        for (Index e = 0; e < std::ssize(pairs[a]); ++e) {
            const double distance = radius * std::max(std::sqrt(pairs[a][e].weight), 1e-9);
            if (between[a][e] > 0)
                edges.push_back(
                    {pairs[a][e].a, pairs[a][e].b, mean_weight * between[a][e] / distance});
        }
    }
    return edges;
}

}  // namespace ensemble
}  // namespace covey
