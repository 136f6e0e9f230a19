// The default's search: start from the basins of the density and merge across the weakest valley.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include <covey/methods/ensemble/plateaus.hpp>
#include <covey/methods/ensemble/valley.hpp>

namespace covey::ensemble {

/// Each vertex joins the nearest denser one among its first `choices` neighbours.
inline Labels basins(const DensityGraph& graph, int choices) {
    Components components(graph.size());
    for (Label i = 0; i < graph.size(); ++i) {
        for (const Link& link : graph.nearest(i, choices)) {
            if (std::tie(graph.radius[link.to], link.to) > std::tie(graph.radius[i], i)) continue;
            // A far group must not flow into a cluster that has no link back; a lone row may.
            const bool lone = &link == graph.links_of(i).data() && graph.copies[i] == 1;
            if (!lone && link.length > graph.nearest(link.to).back().length) continue;
            components.join(i, link.to);
            break;
        }
    }
    return components.labels();
}

/// Whether the table is a few rows, each of them repeated: groups without spread.
inline bool only_repeats(const DensityGraph& graph) {
    return std::ranges::min(graph.copies) > 1 &&
           static_cast<double>(graph.size()) <=
               std::max<double>(most_neighbors, std::sqrt(graph.rows));
}

/// The coarsest basins that leave the merging a choice of `clusters`.
inline Labels first_regions(const DensityGraph& graph, Index clusters) {
    if (graph.size() > most_neighbors + 1 && !only_repeats(graph)) {
        for (const int choices : {6, 1}) {
            Labels labels = basins(graph, choices);
            if (std::ranges::max(labels) >= 2 * clusters) return labels;
        }
    }
    return basins(graph, 0);
}

/// Keeps the valleys between the regions in order, the weakest first. A valley whose regions have
/// grown is measured again only when it comes to the top, or before a real one is called weakest.
class ValleyQueue {
public:
    /// No valley around a region of fewer than `least_rows` rows is significant.
    ValleyQueue(Regions& regions, double least_rows, Run& run)
        : regions_(&regions), run_(&run), gauge_(regions), least_rows_(least_rows) {
        for (const auto& [a, b] : regions.linked_pairs())
            anchors_.push_back({regions[a].vertices.front(), regions[b].vertices.front()});
        measure_changed();
    }

    /// There must be two regions or more.
    Border weakest() {
        while (true) {
            const Entry top = entries_.top();
            if (top.sizes !=
                std::pair(regions_->size(top.border.a), regions_->size(top.border.b))) {
                entries_.pop();
                if (const auto border = claim(top.anchor))
                    push(gauge_.measure(border->a, border->b));
            } else if (top.border.significance <= 0 || !measure_changed()) {
                return top.border;
            }
        }
    }

    void merge_weakest() {
        const Border border = weakest();
        regions_->merge(border.a, border.b);
    }

private:
    /// A vertex on each side of a border, which finds its regions after any merges.
    using Anchor = std::pair<Label, Label>;

    struct Entry {
        std::tuple<bool, double, Label, Label> strength;
        Border border;
        Anchor anchor;
        std::pair<Index, Index> sizes;
        bool operator<(const Entry& other) const { return strength > other.strength; }
    };

    /// The border, if it still exists and has changed since it was last claimed.
    std::optional<Border> claim(Anchor anchor) {
        const Label a = regions_->labels()[anchor.first];
        const Label b = regions_->labels()[anchor.second];
        const Index size = regions_->size(a) + regions_->size(b);
        if (a == b || std::exchange(claimed_at_[std::minmax(a, b)], size) == size) return {};
        return Border{.a = a, .b = b};
    }

    /// Returns whether any border had changed.
    bool measure_changed() {
        std::vector<Border> changed;
        for (const Anchor& anchor : anchors_) {
            if (const auto border = claim(anchor)) changed.push_back(*border);
        }
        if (changed.empty()) return false;
        measure_all(changed, *regions_, *run_);
        for (const Border& border : changed) push(border);
        return true;
    }

    void push(Border border) {
        const Regions& regions = *regions_;
        const Label a = border.a;
        const Label b = border.b;
        if (std::min(regions.rows(a), regions.rows(b)) < least_rows_)
            border.significance = std::min(border.significance, 0.0);
        // Doubtful valleys go before real ones, and of two alike that around a small region.
        const bool real = border.significance > 0;
        const double strength = (real ? border.significance : border.z) +
                                std::log(std::min(regions[a].mass, regions[b].mass));
        entries_.push({{real, strength, a, b},
                       border,
                       {regions[a].vertices.front(), regions[b].vertices.front()},
                       {regions.size(a), regions.size(b)}});
    }

    Regions* regions_;
    Run* run_;
    ValleyGauge gauge_;
    double least_rows_;
    std::vector<Anchor> anchors_;
    /// For each pair of regions, their size when its border was last measured.
    std::map<std::pair<Label, Label>, Index> claimed_at_;
    std::priority_queue<Entry> entries_;
};

struct Merged {
    /// The basin and the cluster of each vertex.
    Labels basins;
    Labels labels;
    Index clusters = 0;
    /// The significance of the weakest valley that remains.
    double weakest = 0;
    /// For counts near the chosen one, the margin by which all valleys are significant and no
    /// merged one was. Empty if the count was given.
    std::map<Index, double> k_scores = {};
};

/// Merges until `clusters` remain or, if that is 0, until all valleys are significant.
inline Merged merge_regions(const DensityGraph& graph, Index clusters, Run& run) {
    Merged merged{.basins = first_regions(graph, clusters), .labels = {}};
    if (clusters == 0 && only_repeats(graph))
        return {merged.basins, merged.basins, graph.size(), infinity, {{graph.size(), 0.0}}};
    constexpr Index scored = 10;
    Regions regions(graph, merge_plateaus(graph, merged.basins, clusters + scored, run));
    // A handful of rows far out are strays, not a cluster.
    ValleyQueue queue(regions, clusters > 0 ? 0 : std::clamp(std::sqrt(graph.rows) / 2, 2.0, 10.0),
                      run);
    double strongest_merged = -infinity;
    const auto score = [&] {
        const double weakest = regions.count() > 1 ? queue.weakest().significance : infinity;
        const double margin = std::min(weakest, -strongest_merged);
        if (clusters == 0) merged.k_scores[regions.count()] = std::isfinite(margin) ? margin : 0;
        strongest_merged = std::max(strongest_merged, weakest);
        return weakest;
    };
    for (; clusters > 0 ? regions.count() > clusters : score() <= 0; run.stopped())
        queue.merge_weakest();
    merged.labels = regions.labels();
    const Index found = merged.clusters = Components::renumber(merged.labels);
    merged.weakest = found > 1 ? queue.weakest().significance : 0;
    while (clusters == 0 && regions.count() > std::max<Index>(1, found - scored)) {
        queue.merge_weakest();
        score();
    }
    merged.k_scores.erase(merged.k_scores.upper_bound(found + scored), merged.k_scores.end());
    return merged;
}

}  // namespace covey::ensemble
