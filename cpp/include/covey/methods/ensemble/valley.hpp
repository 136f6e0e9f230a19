// How deep, and how significant, the density valley between two clusters is.
//
// Walk away from their border, one link at a time, into each cluster. If the rows met at each step
// are more, or closer together, than on the border, then fewer rows lie on the border than the
// cluster's own cross-section would put there. Pooling the whole border lets a long shallow valley
// count, and makes a thin bridge count for little.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <covey/methods/ensemble/density_graph.hpp>

namespace covey::ensemble {

struct Valley {
    Label a = 0;
    Label b = 0;
    /// The mass per unit length across the thinner cluster, over that across the border. A cut
    /// through one cloud gives about 1.
    double depth = 0;
    /// The shortage of rows on the border, in standard deviations.
    double z = 0;
    /// `z` less the most that chance gives in clusters of this length. Above 0 the valley is real.
    double significance = 0;
};

/// Measures valleys; it holds one worker's buffers.
class ValleyGauge {
public:
    explicit ValleyGauge(const DensityGraph& graph)
        : graph_(&graph),
          least_z_(std::min(2.5, 0.6 * std::log(graph.rows()))),
          seen_(graph.size(), 0) {}

    struct Cluster {
        Label label;
        std::span<const Label> vertices;
        /// The rows that they stand for.
        double copies;
    };

    /// The clusters must be linked. Takes time in proportion to the smaller one.
    Valley measure(const Labels& labels, Cluster a, Cluster b) {
        if (a.vertices.size() > b.vertices.size()) std::swap(a, b);
        const std::array clusters{a, b};
        const double scale = find_border(labels, a, b.label);
        std::array<Section, 2> border;
        std::array<Body, 2> body;
        for (const int side : {0, 1}) {
            // Links much longer than the border's best lead through noise, not through the cluster.
            const double limit =
                std::max<double>(2 * scale, std::ranges::min(rim_[side], {}, &Link::length).length);
            ++stamp_;
            queue_.clear();
            for (const auto [vertex, length] : rim_[side]) {
                if (length > limit) continue;
                border[side].add(graph_->mass[vertex], length);
                enqueue(vertex);
            }
            body[side] = walk_inwards(labels, clusters[side], limit, 3 * a.vertices.size());
        }
        Valley valley = judge(border, body, clusters);
        valley.a = a.label;
        valley.b = b.label;
        return valley;
    }

private:
    /// The depth of a border that merely follows the gaps between random rows.
    static constexpr double chance_depth = 1.3;

    /// Sums over a cross-section's vertices, in which the dense ones count most.
    struct Section {
        double weight = 0;
        double squared_weight = 0;
        double nearness = 0;
        double flow = 0;

        void add(double vertex_mass, double length) {
            const double inverse = 1 / length;
            const double share = inverse * inverse;
            weight += share;
            squared_weight += share * share;
            nearness += share * inverse;
            flow += share * vertex_mass * inverse;
        }
        /// Mass per unit length at a typical vertex.
        [[nodiscard]] double rate() const { return flow / weight; }
        /// The same if all masses were 1.
        [[nodiscard]] double closeness() const { return nearness / weight; }
        /// The effective number of vertices.
        [[nodiscard]] double width() const { return weight * weight / squared_weight; }
    };

    /// A cluster's mean cross-section.
    struct Body {
        double rate = 0;
        double closeness = 0;
        double width = 0;
        /// How many the walk met.
        double vertices = 1;
        /// Independent observations per vertex: fewer if weights are uneven, more if rows repeat.
        double evenness = 1;
    };

    /// How far the rows on a border fall short of `ratio` times as many, in standard deviations.
    [[nodiscard]] double shortage(double observed, double ratio, double cluster_rows) const {
        // No more rows can be missing than the cluster has.
        const double expected = 1 / (1 / (observed * ratio) + 1 / cluster_rows);
        // The square root of a Poisson count has a standard deviation of a half.
        return 2 * std::sqrt(expected) * (1 - 1 / std::sqrt(ratio)) / graph_->noise;
    }

    [[nodiscard]] Valley judge(const std::array<Section, 2>& border,
                               const std::array<Body, 2>& body,
                               const std::array<Cluster, 2>& clusters) const {
        const double width = (border[0].width() + border[1].width()) / 2;
        // The mass of one repeated row does not spread along its links.
        const double first = body[0].rate == infinity ? 0 : border[0].width() / (2 * width);
        const double rate = std::lerp(border[1].rate(), border[0].rate(), first);
        const double closeness = std::lerp(border[1].closeness(), border[0].closeness(), first);
        const double evenness = std::min(body[0].evenness, body[1].evenness);

        Valley valley{.depth = infinity, .z = infinity};
        double cuts = 0;
        for (const int side : {0, 1}) {
            const double narrowing = std::max(1.0, body[side].width / width);
            const double depth = narrowing * body[side].rate / rate;
            // Uneven weights blur the evidence, but not that of the rows' spacing.
            const double blurred = depth / (1 + (chance_depth - 1) / std::min(evenness, 1.0));
            const double plain =
                std::min(depth, narrowing * body[side].closeness / closeness) / chance_depth;
            const double rows = clusters[side].copies;
            valley.depth = std::min(valley.depth, depth);
            valley.z = std::min(valley.z, std::max(shortage(width * evenness, blurred, rows),
                                                   shortage(width, plain, rows)));
            cuts += body[side].vertices / body[side].width;
        }
        // A long cluster can be cut in many places, and the best of them is lower by chance.
        valley.significance = valley.z - std::max(least_z_, 2 * std::log(cuts) - 1);
        return valley;
    }

    void enqueue(Label vertex) {
        if (seen_[vertex] == stamp_) return;
        seen_[vertex] = stamp_;
        queue_.push_back(vertex);
    }

    /// Fills `rim_` with each side's border vertices and the mean length of their links across.
    /// Returns that length where the border is densest.
    double find_border(const Labels& labels, Cluster a, Label b) {
        double weight = 0;
        double flow = 0;
        const auto collect = [&](std::span<const Label> vertices, Label across,
                                 std::vector<Link>& rim) {
            rim.clear();
            for (const Label vertex : vertices) {
                float total = 0;
                float count = 0;
                for (const auto [to, length] : graph_->links_of(vertex)) {
                    if (labels[to] != across) continue;
                    total += length;
                    ++count;
                    if (across == b) enqueue(to);
                }
                if (count == 0) continue;
                rim.push_back({vertex, total / count});
                const double inverse = count / static_cast<double>(total);
                weight += inverse * inverse * inverse;
                flow += inverse * inverse * inverse * inverse;
            }
        };
        ++stamp_;
        queue_.clear();
        collect(a.vertices, b, rim_[0]);
        collect(queue_, a.label, rim_[1]);
        return weight / flow;
    }

    /// Walks from the queued vertices, layer by layer, until `enough` have been met.
    Body walk_inwards(const Labels& labels, Cluster cluster, double limit, std::size_t enough) {
        if (cluster.vertices.size() == 1 && cluster.copies > 1)
            return {
                .rate = infinity, .closeness = infinity, .width = 1, .evenness = cluster.copies};
        double weight = 0;
        Body body;
        for (std::size_t next = 0; next < queue_.size() && next < enough;) {
            Section layer;
            for (const std::size_t end = queue_.size(); next < end; ++next) {
                const Label vertex = queue_[next];
                float total = 0;
                float count = 0;
                for (const auto [to, length] : graph_->links_of(vertex)) {
                    if (labels[to] != cluster.label) continue;
                    total += length;
                    ++count;
                    if (length <= limit) enqueue(to);
                }
                layer.add(graph_->mass[vertex],
                          count > 0 ? total / count : mean_length(graph_->nearest(vertex)));
            }
            // The cluster's core counts more than its outskirts.
            const double share = layer.weight * layer.flow;
            weight += share;
            body.rate += share * layer.rate();
            body.closeness += share * layer.closeness();
            body.width += share * layer.width();
        }
        double mass = 0;
        double variance = 0;
        for (const Label vertex : queue_) {
            mass += graph_->mass[vertex];
            // Repeats make a mass surer, but not the geometry, so they count only in part.
            variance +=
                graph_->mass[vertex] * graph_->mass[vertex] / std::sqrt(graph_->copies[vertex]);
        }
        return {.rate = body.rate / weight,
                .closeness = body.closeness / weight,
                .width = body.width / weight,
                .vertices = static_cast<double>(std::min(enough, queue_.size())),
                .evenness = mass * mass / variance / static_cast<double>(queue_.size())};
    }

    const DensityGraph* graph_;
    /// What chance gives in a compact cloud; less in a table of a few dozen rows.
    double least_z_;
    std::vector<std::uint32_t> seen_;
    std::uint32_t stamp_ = 0;
    Labels queue_;
    std::array<std::vector<Link>, 2> rim_;
};

}  // namespace covey::ensemble
