// The default's search: start from the basins of the density and merge across the weakest valley.
#pragma once

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>
#include <vector>

#include <covey/methods/ensemble/regions.hpp>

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
               std::max<double>(most_neighbors, std::sqrt(graph.rows()));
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

/// Smallest first, merges each region with the one that it touches most, if hardly any valley
/// parts them. That settles most merges with one measurement each.
inline void merge_plateaus(Regions& regions, Index keep, Run& run) {
    using Entry = std::pair<Index, Label>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> smallest;
    for (Label region = 0; region < regions.slots(); ++region)
        smallest.emplace(regions.size(region), region);
    ValleyGauge gauge(regions.graph());
    std::vector<double> contact(regions.slots());
    Labels touched;
    for (; !smallest.empty() && regions.count() > keep; run.stopped()) {
        const auto [size, region] = smallest.top();
        smallest.pop();
        if (regions.size(region) != size) continue;
        touched.clear();
        regions.for_each_exit(region, [&](Label other, double length) {
            if (contact[other] == 0) touched.push_back(other);
            contact[other] += 1 / (length * length);
        });
        const Label partner =
            std::ranges::max(touched, {}, [&](Label other) { return contact[other]; });
        for (const Label other : touched) contact[other] = 0;
        if (gauge.measure(regions.labels(), regions[region], regions[partner]).z > 0.5) continue;
        const Label merged = regions.merge(region, partner);
        smallest.emplace(regions.size(merged), merged);
    }
}

/// Keeps the valleys between the regions in order, the weakest first.
class ValleyQueue {
public:
    /// No valley around a region of fewer than `least_rows` rows is significant.
    ValleyQueue(Regions& regions, double least_rows, Run& run)
        : regions_(&regions), gauge_(regions.graph()), least_rows_(least_rows) {
        for (const Valley& valley : valleys_between(regions, run)) push(valley);
    }

    /// There must be two regions or more.
    Valley weakest() {
        while (!current(entries_.top())) entries_.pop();
        return entries_.top().valley;
    }

    void merge_weakest() {
        const Valley valley = weakest();
        Regions& regions = *regions_;
        const Label merged = regions.merge(valley.a, valley.b);
        for (const Label other : regions.neighbors(merged)) {
            push(gauge_.measure(regions.labels(), regions[merged], regions[other]));
        }
    }

private:
    struct Entry {
        std::tuple<bool, double, Label, Label> strength;
        Valley valley;
        std::pair<Index, Index> sizes;
        bool operator<(const Entry& other) const { return strength > other.strength; }
    };

    [[nodiscard]] bool current(const Entry& entry) const {
        return entry.sizes ==
               std::pair(regions_->size(entry.valley.a), regions_->size(entry.valley.b));
    }

    void push(Valley valley) {
        const double rows = std::min((*regions_)[valley.a].copies, (*regions_)[valley.b].copies);
        if (rows < least_rows_) valley.significance = std::min(valley.significance, 0.0);
        // Doubtful valleys go before real ones, and of two alike that around a small region.
        const bool real = valley.significance > 0;
        const double strength =
            (real ? valley.significance : valley.z) +
            std::log(std::min(regions_->mass(valley.a), regions_->mass(valley.b)));
        entries_.push({{real, strength, valley.a, valley.b},
                       valley,
                       {regions_->size(valley.a), regions_->size(valley.b)}});
    }

    Regions* regions_;
    ValleyGauge gauge_;
    double least_rows_;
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
    Regions regions(graph, merged.basins);
    merge_plateaus(regions, 2 * clusters + scored, run);
    // A handful of rows far out are strays, not a cluster.
    ValleyQueue queue(regions,
                      clusters > 0 ? 0 : std::clamp(std::sqrt(graph.rows()) / 2, 2.0, 10.0), run);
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
