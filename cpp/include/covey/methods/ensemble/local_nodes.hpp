// Turns a partition of the neighbour graph into a few labelled nodes that reproduce it.
#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include <covey/kmeans/seeding.hpp>
#include <covey/kmeans/sums.hpp>
#include <covey/methods/ensemble/density_graph.hpp>
#include <covey/methods/ensemble/model.hpp>
#include <covey/methods/ensemble/nearest_nodes.hpp>
#include <covey/methods/ensemble/plateaus.hpp>
#include <covey/support/quantile.hpp>

namespace covey::ensemble {

/// For each cluster, the local radius beyond which a row is background. The spread of the radii is
/// taken from the dense half, which noise does not reach.
inline std::vector<double> background_radii(const DensityGraph& graph, const Labels& labels) {
    // A tenth of the median density is background in any case.
    const double widest = std::pow(10, 1 / std::min(graph.dimension, 2.0));
    std::vector<double> fences;
    for (const Labels& members : members_of(labels)) {
        std::vector<WeightedValue> radii;
        for (std::size_t j = 0; j < members.size(); j += 1 + members.size() / 1024)
            radii.push_back({graph.radius[members[j]], graph.mass[members[j]]});
        const double median = weighted_quantile(radii, 0.5);
        const double spread = median > 0 ? median / weighted_quantile(radii, 0.1) : 1;
        fences.push_back(median * std::clamp(std::pow(spread, 4), 1.6, widest));
    }
    return fences;
}

/// The weight of each vertex, less for the background the sparser it is.
inline std::vector<double> foreground_weights(const DensityGraph& graph, const Labels& labels) {
    const std::vector<double> fences = background_radii(graph, labels);
    std::vector<double> weights = graph.mass;
    for (Index i = 0; i < graph.size(); ++i) {
        const double fence = fences[labels[i]];
        if (graph.radius[i] > fence) weights[i] *= std::pow(fence / graph.radius[i], 4);
    }
    return weights;
}

/// Gives each distinct pair of a cell and a key a new cell; a negative key leaves the cell.
inline void split_cells(Labels& cells, const Labels& keys) {
    const Label first_new = std::ranges::max(cells) + 1;
    std::map<std::pair<Label, Label>, Label> parts;
    for (Index i = 0; i < std::ssize(cells); ++i) {
        if (keys[i] < 0) continue;
        cells[i] =
            parts.try_emplace({cells[i], keys[i]}, first_new + std::ssize(parts)).first->second;
    }
}

/// Places a node at the mean of each cell, and splits cells until the nodes label the interior of
/// each cluster rightly. On the borders the nodes, being means, know better than single rows.
/// Returns each vertex's nearest node.
inline Labels place_nodes(const Points<double>& vertices, const DensityGraph& graph,
                          const Labels& labels, Labels cells, NodeModel& model, Run& run) {
    constexpr int rounds = 4;
    for (int round = 1;; ++round) {
        const Label count = Components::renumber(cells);
        model.nodes = cluster_means(vertices, cells, count, run);
        model.node_labels.resize(count);
        for (Index i = 0; i < graph.size(); ++i) model.node_labels[cells[i]] = labels[i];
        Labels nearest = nearest_nodes(vertices, model.nodes, run);

        Mask present(graph.size());
        for (const Label node : nearest) present[model.node_labels[node]] = 1;
        Labels captors(graph.size(), -1);
        for (Label i = 0; i < graph.size(); ++i) {
            if (model.node_labels[nearest[i]] == labels[i]) continue;
            const auto agrees = [&](const Link& link) { return labels[link.to] == labels[i]; };
            if (round <= rounds && std::ranges::all_of(graph.nearest(i, 4), agrees))
                captors[i] = nearest[i];
            // A cluster that would vanish gets one of its own rows as a node.
            if (round <= 4 * rounds && std::exchange(present[labels[i]], 1) == 0)
                captors[i] = count;
        }
        if (std::ranges::max(captors) < 0) return nearest;
        split_cells(cells, captors);
    }
}

/// A node reaches its farthest dense row, and at least as far as the cluster's rows can be apart.
/// One whose rows are mostly sparse is background itself.
inline std::vector<double> node_radii(const Points<double>& vertices, const DensityGraph& graph,
                                      const NodeModel& model, const Labels& nearest,
                                      const std::vector<double>& fences, Run& run) {
    const std::vector<double> errors = squared_errors(vertices, model.nodes, nearest, run);
    std::vector<double> radii(model.node_labels.size());
    std::vector<double> votes(radii.size());
    for (Index i = 0; i < graph.size(); ++i) {
        const Label cluster = model.node_labels[nearest[i]];
        const bool dense = graph.radius[i] <= fences[cluster];
        votes[nearest[i]] += dense ? graph.mass[i] : -graph.mass[i];
        // The margin lets rounding move no row across.
        if (dense)
            radii[nearest[i]] = std::max(
                {radii[nearest[i]], 1.01 * std::sqrt(errors[i]), fences[cluster] * graph.unit});
    }
    for (Index j = 0; j < std::ssize(radii); ++j) {
        if (votes[j] <= 0) radii[j] = -1;
    }
    return radii;
}

/// As in Eq. 11, an edge weighs the rows between two nodes by the inverse of their distance.
inline std::vector<Edge> node_edges(const DensityGraph& graph, const Labels& nearest, Run& run) {
    const auto contacts = contacts_of(graph, nearest, members_of(nearest), run);
    std::vector<Edge> edges;
    for (Label a = 0; a < std::ssize(contacts); ++a) {
        for (const Contact& contact : contacts[a]) {
            if (a < contact.to) edges.push_back({a, contact.to, contact.flow / graph.unit});
        }
    }
    return edges;
}

/// `basins` and `labels` give the basin and the cluster of each vertex.
inline NodeModel local_nodes(const Points<double>& points, const DensityGraph& graph, Labels basins,
                             const Labels& labels, Run& run) {
    const Matrix<double> rows = copy_rows(points, graph.source);
    const Points<double> vertices = points_of(rows, graph.mass);
    const std::vector<double> fences = background_radii(graph, labels);
    // Sparse rows get nodes of their own, so that they drag no cluster's node away.
    Labels keys(graph.size());
    for (Index i = 0; i < graph.size(); ++i) keys[i] = graph.radius[i] > fences[labels[i]] ? 0 : -1;
    split_cells(basins, keys);

    NodeModel model;
    const Labels nearest = place_nodes(vertices, graph, labels, std::move(basins), model, run);
    model.node_radii = node_radii(vertices, graph, model, nearest, fences, run);
    model.edges = node_edges(graph, nearest, run);
    return model;
}

}  // namespace covey::ensemble
