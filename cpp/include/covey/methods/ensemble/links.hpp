// The links between rows: to their nearest neighbours, back again, and across every gap.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include <covey/methods/ensemble/components.hpp>
#include <covey/methods/ensemble/neighbors.hpp>

namespace covey::ensemble {

struct Arc {
    Label from;
    Link link;
};

/// Finds short ways out of the components of a tree's rows.
class BridgeFinder {
public:
    BridgeFinder(const KdTree& tree, const Labels& component)
        : tree_(&tree), component_(&component), sole_(tree.low.rows()) {
        note_sole(tree.root());
    }

    /// Goes to and fro across the gap around the component of `start`.
    [[nodiscard]] Arc from(Label start) const {
        const auto closest = [&](Label row, bool inside) {
            Link best{0, std::numeric_limits<float>::max()};
            search(tree_->root(), {row, (*component_)[start], inside}, best);
            return Link{best.to, std::sqrt(std::max(best.length, 1e-36F))};
        };
        const Label near = closest(closest(start, false).to, true).to;
        const Label far = closest(near, false).to;
        return {far, closest(far, true)};
    }

private:
    struct Query {
        Label row;
        Label component;
        bool inside;

        [[nodiscard]] bool wants(Label other) const { return (other == component) == inside; }
    };
    static constexpr Label several = -1;

    Label note_sole(KdTree::Box box) {
        if (box.is_leaf()) {
            const auto [least, most] =
                std::ranges::minmax(std::span(*component_).subspan(box.begin, box.size()));
            return sole_[box.id] = least == most ? least : several;
        }
        const Label left = note_sole(box.left());
        return sole_[box.id] = note_sole(box.right()) == left ? left : several;
    }

    /// `best` holds a squared length.
    void search(KdTree::Box box, const Query& query, Link& best) const {
        if (sole_[box.id] != several && !query.wants(sole_[box.id])) return;
        const auto row = tree_->rows.row(query.row);
        const auto corner = row.cwiseMax(tree_->low.row(box.id)).cwiseMin(tree_->high.row(box.id));
        if ((row - corner).squaredNorm() >= best.length) return;
        if (!box.is_leaf()) {
            const bool left = tree_->nearer_left(box, query.row);
            search(left ? box.left() : box.right(), query, best);
            search(left ? box.right() : box.left(), query, best);
            return;
        }
        for (auto i = static_cast<Label>(box.begin); i < box.end; ++i) {
            if (!query.wants((*component_)[i])) continue;
            const float square = (tree_->rows.row(i) - row).squaredNorm();
            if (square < best.length) best = {i, square};
        }
    }

    const KdTree* tree_;
    const Labels* component_;
    /// The one component in each box.
    Labels sole_;
};

/// Arcs, both ways, that connect the components, so that every gap can be judged.
inline std::vector<Arc> bridges(const KdTree& tree, Components components, Run& run) {
    std::vector<Arc> arcs;
    while (true) {
        const Labels component = components.labels();
        Labels starts;
        for (Label i = 0; i < tree.size(); ++i) {
            if (component[i] == std::ssize(starts)) starts.push_back(i);
        }
        if (starts.size() == 1) return arcs;
        const BridgeFinder finder(tree, component);
        for (const Label start : starts) {
            run.stopped();
            const auto [from, link] = finder.from(start);
            arcs.push_back({from, link});
            arcs.push_back({link.to, {from, link.length}});
            components.join(from, link.to);
        }
    }
}

/// A connected, undirected graph on the rows of a tree.
class LinkedRows {
public:
    LinkedRows(const KdTree& tree, Run& run)
        : neighbors_(static_cast<int>(std::min<Index>(most_neighbors, tree.size() - 1))),
          first_link_(tree.size() + 1),
          links_(nearest_neighbors(tree, neighbors_, run)) {
        if (neighbors_ == 0) return;
        for (Index i = 0; i <= size(); ++i) first_link_[i] = i * neighbors_;
        std::array<std::vector<Arc>, 2> arcs;
        run.for_blocks(2, size() < 1000 ? 2 : 1, [&](Index begin, Index end, int) {
            if (begin == 0) arcs[0] = ways_back();
            if (end == 2) arcs[1] = bridges(tree, components(), run);
        });
        arcs[0].insert(arcs[0].end(), arcs[1].begin(), arcs[1].end());
        insert(arcs[0]);
    }

    [[nodiscard]] Index size() const { return std::ssize(first_link_) - 1; }
    /// The nearest neighbours come first, in order.
    [[nodiscard]] std::span<const Link> links_of(Index vertex) const {
        return {links_.data() + first_link_[vertex], links_.data() + first_link_[vertex + 1]};
    }
    [[nodiscard]] std::span<const Link> nearest(Index vertex, int count = most_neighbors) const {
        return {links_.data() + first_link_[vertex],
                static_cast<std::size_t>(std::min(count, neighbors_))};
    }

private:
    /// The reverse of each link that its other end does not return.
    [[nodiscard]] std::vector<Arc> ways_back() const {
        std::vector<float> reach(size());
        for (Index i = 0; i < size(); ++i) reach[i] = nearest(i).back().length;
        std::vector<Arc> arcs(4 * size() + most_neighbors);
        std::size_t count = 0;
        for (Label i = 0; i < size(); ++i) {
            if (arcs.size() < count + most_neighbors) arcs.resize(2 * count);
            for (const auto [j, length] : nearest(i)) {
                arcs[count] = {j, {i, length}};
                count += static_cast<std::size_t>(length >= reach[j]);
            }
        }
        arcs.resize(count);
        // A link as long as the other end's last is most often that one.
        count = 0;
        for (const Arc arc : arcs) {
            arcs[count] = arc;
            count += static_cast<std::size_t>(nearest(arc.from).back().to != arc.link.to);
        }
        arcs.resize(count);
        std::erase_if(arcs, [&](const Arc& arc) {
            return arc.link.length == reach[arc.from] &&
                   std::ranges::count(nearest(arc.from), arc.link.to, &Link::to) > 0;
        });
        return arcs;
    }

    [[nodiscard]] Components components() const {
        // Following the earliest neighbour joins nearly all rows without a branch.
        Labels roots(size());
        for (Label i = 0; i < size(); ++i) {
            Label earliest = roots[i] = i;
            for (const Link& link : nearest(i)) earliest = std::min(earliest, link.to);
            roots[i] = roots[earliest];
        }
        Components components(std::move(roots));
        for (Label i = 0; i < size(); ++i) {
            const Label root = components.find(i);
            for (const Link& link : nearest(i)) {
                if (components.parent(link.to) != root) components.join(link.to, root);
            }
        }
        return components;
    }

    void insert(const std::vector<Arc>& arcs) {
        std::vector<Index> ends(size() + 1, neighbors_);
        ends[0] = 0;
        for (const Arc& arc : arcs) ++ends[arc.from + 1];
        std::partial_sum(ends.begin(), ends.end(), first_link_.begin());
        links_.resize(first_link_.back());
        for (Index i = size(); i-- > 0;) {
            ends[i] = first_link_[i] + neighbors_;
            std::memmove(&links_[first_link_[i]], &links_[i * neighbors_],
                         neighbors_ * sizeof(Link));
        }
        for (const Arc& arc : arcs) links_[ends[arc.from]++] = arc.link;
    }

    int neighbors_;
    std::vector<Index> first_link_;
    std::vector<Link> links_;
};

}  // namespace covey::ensemble
