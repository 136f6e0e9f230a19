// What a fit leaves behind: labelled local centres, and the graph between them.
#pragma once

#include <vector>

#include <covey/support/matrix.hpp>

namespace covey::ensemble {

struct Edge {
    Label a;
    Label b;
    double weight;
};

struct NodeModel {
    /// Local centres. A row takes the label of its nearest.
    Matrix<double> nodes;
    Labels node_labels;
    /// A row farther than this from its nearest node is background noise; all are if it is
    /// negative.
    std::vector<double> node_radii;
    /// Each link between two nodes once, with `a < b`.
    std::vector<Edge> edges;

    /// Removes the nodes whose label is negative.
    void drop_unlabelled() {
        Labels place(node_labels.size(), -1);
        Label kept = 0;
        for (Index j = 0; j < nodes.rows(); ++j) {
            if (node_labels[j] < 0) continue;
            nodes.row(kept) = nodes.row(j);
            node_labels[kept] = node_labels[j];
            node_radii[kept] = node_radii[j];
            place[j] = kept++;
        }
        nodes.conservativeResize(kept, Eigen::NoChange);
        node_labels.resize(kept);
        node_radii.resize(kept);
        for (Edge& edge : edges) edge = {place[edge.a], place[edge.b], edge.weight};
        std::erase_if(edges, [](const Edge& edge) { return edge.a < 0 || edge.b < 0; });
    }
};

}  // namespace covey::ensemble
