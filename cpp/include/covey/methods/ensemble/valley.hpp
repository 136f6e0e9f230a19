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

#include <covey/methods/ensemble/regions.hpp>

namespace covey::ensemble {

/// The depth of a border that merely follows the gaps between random rows.
inline constexpr double chance_depth = 1.3;

struct Border {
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
    explicit ValleyGauge(const Regions& regions)
        : regions_(&regions),
          graph_(&regions.graph()),
          least_z_(std::min(2.5, 0.6 * std::log(graph_->rows))),
          queued_(graph_->size()),
          queue_(graph_->size() + 1) {}

    /// The regions must be linked. Takes time in proportion to the smaller one.
    Border measure(Label a, Label b) {
        if (regions_->size(a) > regions_->size(b)) std::swap(a, b);
        const std::array sides{a, b};
        const double scale = find_border(a, b);
        std::array<Section, 2> border;
        std::array<Body, 2> body;
        for (const int side : {0, 1}) {
            // Links much longer than the border's best lead through noise, not through the cluster.
            const double limit =
                std::max<double>(2 * scale, std::ranges::min(rim_[side], {}, &Link::length).length);
            for (const auto [vertex, length] : rim_[side]) {
                if (length > limit) continue;
                border[side].add(graph_->mass[vertex], length);
                enqueue(vertex);
            }
            body[side] =
                walk_inwards(sides[side], static_cast<float>(limit), 2 * regions_->size(a));
            clear_queue();
        }
        return judge(border, body, sides);
    }

private:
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

    [[nodiscard]] Border judge(const std::array<Section, 2>& border,
                               const std::array<Body, 2>& body,
                               const std::array<Label, 2>& sides) const {
        const double width = (border[0].width() + border[1].width()) / 2;
        // The mass of one repeated row does not spread along its links.
        const double first = body[0].rate == infinity ? 0 : border[0].width() / (2 * width);
        const double rate = std::lerp(border[1].rate(), border[0].rate(), first);
        const double closeness = std::lerp(border[1].closeness(), border[0].closeness(), first);
        const double evenness = std::min(body[0].evenness, body[1].evenness);

        Border valley{.a = sides[0], .b = sides[1], .depth = infinity, .z = infinity};
        double cuts = 0;
        for (const int side : {0, 1}) {
            const double narrowing = std::max(1.0, body[side].width / width);
            const double depth = narrowing * body[side].rate / rate;
            // Uneven weights blur the evidence, but not that of the rows' spacing.
            const double blurred = depth / (1 + (chance_depth - 1) / std::min(evenness, 1.0));
            const double plain =
                std::min(depth, narrowing * body[side].closeness / closeness) / chance_depth;
            const double rows = regions_->rows(sides[side]);
            valley.depth = std::min(valley.depth, depth);
            valley.z = std::min(valley.z, std::max(shortage(width * evenness, blurred, rows),
                                                   shortage(width, plain, rows)));
            cuts += body[side].vertices / body[side].width;
        }
        // A long cluster can be cut in many places, and the best of them is lower by chance.
        valley.significance = valley.z - std::max(least_z_, 2 * std::log(cuts) - 1);
        return valley;
    }

    void prefetch_links(Label vertex) const {
        const std::span<const Link> links = graph_->links_of(vertex);
        for (const std::size_t place : {std::size_t{0}, links.size() / 2, links.size() - 1})
            __builtin_prefetch(&links[place]);
    }

    void enqueue(Label vertex) {
        queued_[vertex] = 1;
        queue_[end_++] = vertex;
    }

    /// The mean length of a vertex's links into a region, or 0 if it has none. Queues the ends of
    /// those that are at most `limit` long.
    float follow_links(Label vertex, Label region, float limit) {
        const Label* labels = regions_->labels().data();
        const Label* queued = queued_.data();
        if (const float mean = regions_->inland_length(vertex); mean > 0) {
            for (const Link& link : graph_->links_of(vertex)) {
                if (queued[link.to] == 0 && link.length <= limit) enqueue(link.to);
            }
            return mean;
        }
        float total = 0;
        int count = 0;
        for (const auto [to, length] : graph_->links_of(vertex)) {
            // A branch on this would often be guessed wrongly.
            const auto inside = static_cast<int>(labels[to] == region);
            total += std::bit_cast<float>(std::bit_cast<int>(length) & -inside);
            count += inside;
            if ((inside & static_cast<int>(length <= limit)) > queued[to]) enqueue(to);
        }
        return total / static_cast<float>(std::max(count, 1));
    }

    [[nodiscard]] std::span<const Label> queue() const { return {queue_.data(), end_}; }

    void clear_queue() {
        for (const Label vertex : queue()) queued_[vertex] = 0;
        end_ = 0;
    }

    /// Fills `rim_` with each side's border vertices and the mean length of their links across.
    /// Returns that length where the border is densest.
    double find_border(Label a, Label b) {
        double weight = 0;
        double flow = 0;
        const auto collect = [&](std::span<const Label> vertices, Label across, float limit,
                                 std::vector<Link>& rim) {
            rim.clear();
            for (const Label vertex : vertices) {
                const float length = follow_links(vertex, across, limit);
                if (length == 0) continue;
                rim.push_back({vertex, length});
                const double inverse = 1 / static_cast<double>(length);
                weight += inverse * inverse * inverse;
                flow += inverse * inverse * inverse * inverse;
            }
        };
        collect((*regions_)[a].rim, b, std::numeric_limits<float>::max(), rim_[0]);
        collect(queue(), a, 0, rim_[1]);
        clear_queue();
        return weight / flow;
    }

    /// Walks from the queued vertices, layer by layer, until `enough` have been met.
    Body walk_inwards(Label region, float limit, std::size_t enough) {
        if (const double rows = regions_->rows(region); regions_->size(region) == 1 && rows > 1)
            return {.rate = infinity, .closeness = infinity, .width = 1, .evenness = rows};
        double weight = 0;
        Body body;
        std::size_t next = 0;
        while (next < std::min(end_, enough)) {
            Section layer;
            for (const std::size_t end = end_; next < end; ++next) {
                const Label vertex = queue_[next];
                prefetch_links(queue_[std::min(next + 4, end_ - 1)]);
                const float length = follow_links(vertex, region, limit);
                layer.add(graph_->mass[vertex],
                          length > 0 ? length : mean_length(graph_->nearest(vertex)));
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
        for (const Label vertex : queue()) {
            mass += graph_->mass[vertex];
            // Repeats make a mass surer, but not the geometry, so they count only in part.
            variance +=
                graph_->mass[vertex] * graph_->mass[vertex] / std::sqrt(graph_->copies[vertex]);
        }
        return {.rate = body.rate / weight,
                .closeness = body.closeness / weight,
                .width = body.width / weight,
                .vertices = static_cast<double>(
                    std::min<std::size_t>(enough, next < end_ ? regions_->size(region) : end_)),
                .evenness = mass * mass / variance / static_cast<double>(end_)};
    }

    const Regions* regions_;
    const DensityGraph* graph_;
    /// What chance gives in a compact cloud; less in a table of a few dozen rows.
    double least_z_;
    Labels queued_;
    Labels queue_;
    std::size_t end_ = 0;
    std::array<std::vector<Link>, 2> rim_;
};

/// Measures the valleys on borders of which only the two sides are known.
inline void measure_all(std::span<Border> borders, const Regions& regions, Run& run) {
    std::vector gauges(run.threads(), ValleyGauge(regions));
    const Index block = regions.graph().size() < 1000 ? 4096 : 1 + std::ssize(borders) / 256;
    run.for_blocks(std::ssize(borders), block, [&](Index begin, Index end, int worker) {
        for (Border& border : borders.subspan(begin, end - begin))
            border = gauges[worker].measure(border.a, border.b);
    });
}

/// Judges the borders of any partition of the rows from which `graph` was built.
inline std::vector<Border> valleys_between(const DensityGraph& graph, const Labels& row_labels,
                                           Run& run) {
    require(row_labels.size() == graph.vertex_of.size() && std::ranges::min(row_labels) >= 0,
            "each row needs a label that is not negative");
    Labels labels(graph.size());
    for (Index i = 0; i < graph.size(); ++i) labels[i] = row_labels[graph.source[i]];
    const Regions regions(graph, std::move(labels));
    std::vector<Border> borders;
    for (const auto& [a, b] : regions.linked_pairs()) borders.push_back({.a = a, .b = b});
    measure_all(borders, regions, run);
    return borders;
}

}  // namespace covey::ensemble
