// The paper's two ways from the cluster graph to clusters.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include <covey/kmeans/kmeans.hpp>
#include <covey/methods/ensemble/components.hpp>
#include <covey/methods/ensemble/eigenvectors.hpp>
#include <covey/support/quantile.hpp>

namespace covey::ensemble {

/// Each node takes the label of the nearest of the nodes `kept`.
inline Labels label_by_nearest(const Matrix<double>& nodes, const std::vector<Index>& kept,
                               const Labels& kept_labels, Run& run) {
    Labels labels = nearest_centers(points_of(nodes), copy_rows(points_of(nodes), kept), run);
    for (Label& label : labels) label = kept_labels[label];
    return labels;
}

/// Eq. 12, relaxed: k-means on the leading eigenvectors of D^-1/2 W D^-1/2. Nodes without edges are
/// set aside, unless too few would remain.
inline Labels normalized_cut(const Matrix<double>& nodes, std::vector<Edge> edges, Index clusters,
                             Random& random, Run& run) {
    std::vector<double> degrees(nodes.rows());
    for (const auto& [a, b, weight] : edges) {
        degrees[a] += weight;
        degrees[b] += weight;
    }
    const bool keep_all = nodes.rows() - std::ranges::count(degrees, 0.0) < clusters;
    std::vector<Index> kept;
    Labels place(nodes.rows());
    for (Label j = 0; j < nodes.rows(); ++j) {
        if (degrees[j] == 0 && !keep_all) continue;
        place[j] = static_cast<Label>(kept.size());
        kept.push_back(j);
    }
    for (auto& [a, b, weight] : edges) {
        weight /= std::sqrt(degrees[a]) * std::sqrt(degrees[b]);
        a = place[a];
        b = place[b];
    }
    for (const Index j : kept) {
        // An edge counts both ways, so this is a loop of weight 1.
        if (degrees[j] == 0) edges.push_back({place[j], place[j], 0.5});
    }
    const Index count = std::min(clusters, std::ssize(kept));
    Matrix<double> embedding = leading_eigenvectors(edges, std::ssize(kept), count, random, run);
    for (Index j = 0; j < embedding.rows(); ++j) embedding.row(j).normalize();
    const KMeansOptions options{.clusters = count, .starts = 10, .seed = random.bits()};
    return label_by_nearest(nodes, kept, kmeans(points_of(embedding), options, run).labels, run);
}

/// Eq. 13-14: merges meta-clusters by average link while their similarity is at least `threshold`
/// times the median edge's. Follows chains of most similar neighbours, which needs no queue.
inline Labels merge_meta_clusters(Index nodes, const std::vector<Edge>& edges, double threshold,
                                  Run& run) {
    Components groups(nodes);
    if (edges.empty()) return groups.labels();
    std::vector<std::map<Label, double>> sums(nodes);
    std::vector<WeightedValue> weights;
    for (const auto& [a, b, weight] : edges) {
        sums[a][b] = sums[b][a] = weight;
        weights.push_back({weight, 1});
    }
    const double least = threshold * weighted_quantile(weights, 0.5);
    std::vector<double> sizes(nodes, 1);
    const auto most_similar = [&](Label a) {
        std::pair<double, Label> best{least, -1};
        for (const auto& [b, sum] : sums[a])
            best = std::max(best, {sum / (sizes[a] * sizes[b]), b});
        return best.second;
    };
    for (Label start = 0; start < nodes; ++start) {
        for (Labels chain{start}; !chain.empty(); run.stopped()) {
            const Label a = chain.back();
            const Label b = most_similar(a);
            if (b < 0) {
                chain.pop_back();
            } else if (most_similar(b) != a) {
                chain.push_back(b);
            } else {
                for (const auto& [other, sum] : std::exchange(sums[b], {})) {
                    sums[other].erase(b);
                    if (other != a) sums[other][a] = sums[a][other] += sum;
                }
                sizes[a] += sizes[b];
                groups.join(b, a);
            }
        }
    }
    return groups.labels();
}

/// Meta-clusters of under 2% of the weight join the nearest node of a larger one.
inline Labels meta_clusters(const Points<double>& points, const Matrix<double>& nodes,
                            const std::vector<Edge>& edges, double threshold, Run& run) {
    const Labels groups = merge_meta_clusters(nodes.rows(), edges, threshold, run);
    const Labels nearest = nearest_centers(points, nodes, run);
    std::vector<double> weights(nodes.rows());
    for (Index i = 0; i < points.rows; ++i) weights[groups[nearest[i]]] += points.weight(i);
    const double least = std::min(0.02 * points.total_weight(), std::ranges::max(weights));
    std::vector<Index> kept;
    Labels kept_labels;
    for (Index j = 0; j < nodes.rows(); ++j) {
        if (weights[groups[j]] < least) continue;
        kept.push_back(j);
        kept_labels.push_back(groups[j]);
    }
    return label_by_nearest(nodes, kept, kept_labels, run);
}

}  // namespace covey::ensemble
