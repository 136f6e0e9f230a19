// Partitions of the neighbour graph, and the valleys on their borders.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <covey/methods/ensemble/valley.hpp>

namespace covey::ensemble {

/// A partition of a graph's vertices whose clusters can be measured and merged.
class Regions {
public:
    Regions(const DensityGraph& graph, Labels labels)
        : graph_(&graph),
          labels_(std::move(labels)),
          members_(members_of(labels_)),
          copies_(members_.size()),
          masses_(members_.size()) {
        for (Index i = 0; i < graph.size(); ++i) {
            copies_[labels_[i]] += graph.copies[i];
            masses_[labels_[i]] += graph.mass[i];
        }
        count_ = std::ranges::count_if(copies_, [](double copies) { return copies > 0; });
    }

    [[nodiscard]] const DensityGraph& graph() const { return *graph_; }
    [[nodiscard]] const Labels& labels() const { return labels_; }
    /// One more than the largest label. A region that was merged away is empty.
    [[nodiscard]] Label slots() const { return static_cast<Label>(members_.size()); }
    [[nodiscard]] Index count() const { return count_; }
    [[nodiscard]] Index size(Label region) const { return std::ssize(members_[region]); }
    [[nodiscard]] double mass(Label region) const { return masses_[region]; }
    [[nodiscard]] ValleyGauge::Cluster operator[](Label region) const {
        // Rows of negligible weight are no evidence.
        return {region, members_[region],
                std::min(copies_[region], 10 * masses_[region] / graph_->typical_weight)};
    }

    /// Calls `visit(other region, length)` for each link that leaves `region`.
    template <class Visit>
    void for_each_exit(Label region, Visit visit) const {
        for (const Label vertex : members_[region]) {
            for (const auto [to, length] : graph_->links_of(vertex)) {
                if (labels_[to] != region) visit(labels_[to], length);
            }
        }
    }

    [[nodiscard]] Labels neighbors(Label region) const {
        Mask listed(slots());
        Labels found;
        for_each_exit(region, [&](Label other, float) {
            if (std::exchange(listed[other], 1) == 0) found.push_back(other);
        });
        return found;
    }

    /// Returns the label that remains.
    Label merge(Label a, Label b) {
        if (size(a) < size(b)) std::swap(a, b);
        for (const Label vertex : members_[b]) labels_[vertex] = a;
        members_[a].insert(members_[a].end(), members_[b].begin(), members_[b].end());
        members_[b] = {};
        copies_[a] += copies_[b];
        masses_[a] += masses_[b];
        --count_;
        return a;
    }

private:
    const DensityGraph* graph_;
    Labels labels_;
    std::vector<Labels> members_;
    std::vector<double> copies_;
    std::vector<double> masses_;
    Index count_ = 0;
};

/// The valley between each two linked regions.
inline std::vector<Valley> valleys_between(const Regions& regions, Run& run) {
    std::vector<Valley> valleys;
    for (Label a = 0; a < regions.slots(); ++a) {
        if (regions.size(a) == 0) continue;
        for (const Label b : regions.neighbors(a)) {
            if (a < b) valleys.push_back({.a = a, .b = b});
        }
    }
    std::vector gauges(run.threads(), ValleyGauge(regions.graph()));
    run.for_blocks(std::ssize(valleys), 64, [&](Index begin, Index end, int worker) {
        for (Valley& valley : std::span(valleys).subspan(begin, end - begin)) {
            valley = gauges[worker].measure(regions.labels(), regions[valley.a], regions[valley.b]);
        }
    });
    return valleys;
}

/// Judges any partition of the rows from which `graph` was built.
inline std::vector<Valley> valleys_between(const DensityGraph& graph, const Labels& row_labels,
                                           Run& run) {
    require(row_labels.size() == graph.vertex_of.size() && std::ranges::min(row_labels) >= 0,
            "each row needs a label that is not negative");
    Labels labels(graph.size());
    for (Index i = 0; i < graph.size(); ++i) labels[i] = row_labels[graph.source[i]];
    return valleys_between(Regions(graph, std::move(labels)), run);
}

}  // namespace covey::ensemble
