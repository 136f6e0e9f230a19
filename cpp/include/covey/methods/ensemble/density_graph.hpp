// The neighbour graph of a table's distinct rows, with the density at each.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <covey/methods/ensemble/components.hpp>
#include <covey/methods/ensemble/distinct.hpp>
#include <covey/methods/ensemble/neighbors.hpp>
#include <covey/support/quantile.hpp>

namespace covey::ensemble {

/// A connected, undirected graph whose vertices are the distinct rows of positive weight.
struct DensityGraph {
    /// The vertex of each row; -1 if the row has no weight.
    Labels vertex_of;
    /// A row for each vertex.
    std::vector<Index> source;
    /// The rows that a vertex stands for, and their weight.
    std::vector<double> copies;
    std::vector<double> mass;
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
    /// How many links at the front of `links_of` are the nearest neighbours, in order.
    int neighbors = 0;
    std::vector<Index> first_link;
    std::vector<Link> links;

    [[nodiscard]] Index size() const { return std::ssize(source); }
    [[nodiscard]] double rows() const { return std::reduce(copies.begin(), copies.end()); }
    [[nodiscard]] std::span<const Link> links_of(Index vertex) const {
        return {links.data() + first_link[vertex], links.data() + first_link[vertex + 1]};
    }
    [[nodiscard]] std::span<const Link> nearest(Index vertex, int count = most_neighbors) const {
        return links_of(vertex).first(std::min(count, neighbors));
    }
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

struct Arc {
    Label from;
    Link link;
};

/// A short way out of the component of `start`, found by going to and fro across the gap.
inline Arc bridge_from(Label start, const Labels& component, const Matrix<float>& rows) {
    const auto closest = [&](Label from, bool inside) {
        Link best{0, std::numeric_limits<float>::max()};
        for (Label i = 0; i < rows.rows(); ++i) {
            if ((component[i] == component[start]) != inside) continue;
            const float square = (rows.row(i) - rows.row(from)).squaredNorm();
            if (square < best.length) best = {i, square};
        }
        return Link{best.to, std::sqrt(std::max(best.length, 1e-36F))};
    };
    const Label near = closest(closest(start, false).to, true).to;
    const Label far = closest(near, false).to;
    return {far, closest(far, true)};
}

/// Adds arcs, both ways, until the graph is connected, so that every gap can be judged.
inline void add_bridges(const Matrix<float>& rows, Components components, std::vector<Arc>& arcs,
                        Run& run) {
    while (true) {
        const Labels component = components.labels();
        const std::vector<Labels> members = members_of(component);
        if (members.size() == 1) return;
        std::vector<Arc> bridges(members.size());
        run.for_blocks(std::ssize(members), 1 + 100000 / rows.size(),
                       [&](Index begin, Index end, int) {
                           for (Index c = begin; c < end; ++c)
                               bridges[c] = bridge_from(members[c].front(), component, rows);
                       });
        for (const auto& [from, link] : bridges) {
            arcs.push_back({from, link});
            arcs.push_back({link.to, {from, link.length}});
            components.join(from, link.to);
        }
    }
}

inline void link_neighbors(DensityGraph& graph, const KdTree& tree, Run& run) {
    const int count = graph.neighbors =
        static_cast<int>(std::min<Index>(most_neighbors, graph.size() - 1));
    const std::vector<Link> found = nearest_neighbors(tree, count, run);
    const auto nearest = [&](Index i) { return std::span(found).subspan(i * count, count); };
    std::vector<Arc> extra;
    Components components(graph.size());
    for (Label i = 0; i < graph.size(); ++i) {
        for (const auto [j, length] : nearest(i)) {
            const float reach = nearest(j).back().length;
            const bool mutual =
                length < reach ||
                (length == reach && std::ranges::count(nearest(j), i, &Link::to) > 0);
            if (!mutual) extra.push_back({j, {i, length}});
            if (!mutual || j < i) components.join(i, j);
        }
    }
    add_bridges(tree.rows, std::move(components), extra, run);

    std::vector<Index> ends(graph.size(), count);
    for (const Arc& arc : extra) ++ends[arc.from];
    graph.first_link.assign(graph.size() + 1, 0);
    std::partial_sum(ends.begin(), ends.end(), graph.first_link.begin() + 1);
    graph.links.resize(graph.first_link.back());
    for (Index i = 0; i < graph.size(); ++i) {
        std::ranges::copy(nearest(i), graph.links.begin() + graph.first_link[i]);
        ends[i] = graph.first_link[i] + count;
    }
    for (const Arc& arc : extra) graph.links[ends[arc.from]++] = arc.link;
}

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
    std::vector<double> growth(graph.size());
    for (Index i = 0; i < graph.size(); ++i) {
        graph.radius[i] = mean_length(graph.nearest(i));
        growth[i] = std::log(graph.radius[i] / mean_length(graph.nearest(i, 5)));
    }
    const auto quartile = [&](Index which) {
        const auto at = growth.begin() + which * graph.size() / 4;
        std::nth_element(growth.begin(), at, growth.end());
        return *at;
    };
    const double median = std::max(quartile(2), 1e-9);
    graph.dimension = std::clamp(std::log(2.5) / median, 1.0, static_cast<double>(cols));
    if (std::ranges::min(graph.mass) == std::ranges::max(graph.mass)) {
        const double doubt = 1 + 3 / std::sqrt(static_cast<double>(graph.size()));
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
        graph.radius[i] *= std::pow(mean_mass * (graph.neighbors + 1) / held, 1 / graph.dimension);
    }
}

/// Takes time n log n in a few dimensions, and n^2 times the columns in many.
inline DensityGraph density_graph(const Points<double>& points, Run& run) {
    DistinctRows distinct = distinct_rows(points);
    const KdTree tree(distinct.rows);
    const Index size = tree.rows.rows();
    Labels vertex_of_place(size);
    for (Label i = 0; i < size; ++i) vertex_of_place[tree.source[i]] = i;

    DensityGraph graph;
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
        graph.mass[vertex] += points.weight(row);
    }
    if (!points.weights.empty()) {
        std::vector<WeightedValue> weights(size);
        for (Index i = 0; i < size; ++i)
            weights[i] = {graph.mass[i] / graph.copies[i], graph.copies[i]};
        graph.typical_weight = weighted_quantile(weights, 0.5);
    }
    link_neighbors(graph, tree, run);
    estimate_density(graph, points.cols);
    return graph;
}

}  // namespace covey::ensemble
