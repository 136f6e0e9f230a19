// The neighbour graph of a table's distinct rows, with the density at each.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <covey/methods/ensemble/distinct.hpp>
#include <covey/methods/ensemble/links.hpp>
#include <covey/support/quantile.hpp>

namespace covey::ensemble {

/// A connected, undirected graph whose vertices are the distinct rows of positive weight.
struct DensityGraph : LinkedRows {
    using LinkedRows::LinkedRows;

    /// The vertex of each row; -1 if the row has no weight.
    Labels vertex_of;
    /// A row for each vertex.
    std::vector<Index> source;
    /// The rows that a vertex stands for, and their weight.
    std::vector<double> copies;
    std::vector<double> mass;
    /// The sum of `copies`.
    double rows = 0;
    /// The median weight of a row.
    double typical_weight = 1;
    /// The local radius that holds a fixed mass: small where the rows are dense.
    std::vector<double> radius;
    /// The length in the table that is 1 here.
    double unit = 1;
    /// The rows' irregularity: 1 if they were drawn at random, less if they are evenly spaced.
    double noise = 1;
    /// The dimension of the rows as their neighbours see it.
    double dimension = 1;

    /// In the units of the table.
    [[nodiscard]] double median_radius() const {
        std::vector<double> radii = radius;
        std::ranges::nth_element(radii, radii.begin() + size() / 2);
        return unit * radii[size() / 2];
    }
    /// Carries over the labels of another graph on the same rows.
    [[nodiscard]] Labels labels_from(const DensityGraph& other, const Labels& labels) const {
        Labels own(size());
        for (Index i = 0; i < size(); ++i) own[i] = labels[other.vertex_of[source[i]]];
        Components::renumber(own);
        return own;
    }
};

inline double mean_length(std::span<const Link> links) {
    double total = 0;
    for (const Link& link : links) total += link.length;
    return total / static_cast<double>(links.size());
}

/// Sets `radius`, `dimension` and `noise` from how the distance grows between the 5th and the 14th
/// neighbour. For rows drawn at random in D dimensions, at any density, the log of the ratio of the
/// mean distances has a median near log(2.5) / D and quartiles that are 0.45 medians apart.
inline void estimate_density(DensityGraph& graph, Index cols) {
    graph.radius.assign(graph.size(), 0);
    if (graph.size() == 1) return;
    for (Index i = 0; i < graph.size(); ++i) graph.radius[i] = mean_length(graph.nearest(i));
    std::vector<WeightedValue> growth;
    for (Index i = 0; i < graph.size(); i += 1 + graph.size() / 4096)
        growth.push_back({graph.radius[i] / mean_length(graph.nearest(i, 5)), 1});
    const auto quartile = [&](double which) {
        return std::log(weighted_quantile(growth, which / 4));
    };
    const double median = std::max(quartile(2), 1e-9);
    graph.dimension = std::clamp(std::log(2.5) / median, 1.0, static_cast<double>(cols));
    if (std::ranges::min(graph.mass) == std::ranges::max(graph.mass)) {
        const double doubt = 1 + 3 / std::sqrt(static_cast<double>(growth.size()));
        const double spread = (quartile(3) - quartile(1)) / (0.45 * median);
        if (graph.size() > 4 * Index{most_neighbors})
            graph.noise = std::clamp(spread * doubt, 0.4, 1.0);
        return;
    }
    const double mean_mass =
        std::reduce(graph.mass.begin(), graph.mass.end()) / static_cast<double>(graph.size());
    for (Index i = 0; i < graph.size(); ++i) {
        double held = graph.mass[i];
        for (const Link& link : graph.nearest(i)) held += graph.mass[link.to];
        graph.radius[i] *=
            std::pow(mean_mass * static_cast<double>(graph.nearest(i).size() + 1) / held,
                     1 / graph.dimension);
    }
}

/// Takes time n log n in a few dimensions, and n^2 times the columns in many.
inline DensityGraph density_graph(const Points<double>& points, Run& run) {
    DistinctRows distinct = distinct_rows(points);
    const KdTree tree(distinct.rows, run);
    const Index size = tree.size();
    Labels vertex_of_place(size);
    for (Label i = 0; i < size; ++i) vertex_of_place[tree.source[i]] = i;

    DensityGraph graph(tree, run);
    graph.unit = distinct.unit;
    graph.vertex_of = std::move(distinct.place);
    graph.source.resize(size);
    graph.copies.resize(size);
    graph.mass.resize(size);
    for (Index row = 0; row < points.rows; ++row) {
        Label& vertex = graph.vertex_of[row];
        if (vertex < 0) continue;
        vertex = vertex_of_place[vertex];
        graph.source[vertex] = row;
        graph.copies[vertex] += 1;
        graph.rows += 1;
        graph.mass[vertex] += points.weight(row);
    }
    if (!points.weights.empty()) {
        std::vector<WeightedValue> weights(size);
        for (Index i = 0; i < size; ++i)
            weights[i] = {graph.mass[i] / graph.copies[i], graph.copies[i]};
        graph.typical_weight = weighted_quantile(weights, 0.5);
    }
    estimate_density(graph, points.cols);
    return graph;
}

}  // namespace covey::ensemble
