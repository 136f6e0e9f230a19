// A partition of the neighbour graph whose parts can be merged.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <covey/methods/ensemble/density_graph.hpp>

namespace covey::ensemble {

class Regions {
public:
    struct Region {
        Labels vertices;
        /// Those of them that have, or once had, a link to another region.
        Labels rim;
        double copies = 0;
        double mass = 0;
    };

    Regions(const DensityGraph& graph, Labels labels)
        : graph_(&graph),
          labels_(std::move(labels)),
          regions_(std::ranges::max(labels_) + 1),
          inland_lengths_(graph.size()) {
        std::vector<Labels> members = members_of(labels_);
        Labels last_seen_from(regions_.size(), -1);
        for (Label a = 0; a < std::ssize(regions_); ++a) {
            Region& region = regions_[a];
            region.vertices = std::move(members[a]);
            count_ += static_cast<Index>(!region.vertices.empty());
            last_seen_from[a] = a;
            for (const Label i : region.vertices) {
                region.copies += graph.copies[i];
                region.mass += graph.mass[i];
                Label foreign = 0;
                float total = 0;
                const auto links = graph.links_of(i);
                for (const auto [to, length] : links) {
                    foreign |= labels_[to] ^ a;
                    total += length;
                }
                if (foreign == 0) {
                    inland_lengths_[i] = total / static_cast<float>(links.size());
                    continue;
                }
                region.rim.push_back(i);
                for (const Link& link : links) {
                    const Label b = labels_[link.to];
                    if (std::exchange(last_seen_from[b], a) != a && a < b)
                        pairs_.emplace_back(a, b);
                }
            }
        }
    }

    [[nodiscard]] const DensityGraph& graph() const { return *graph_; }
    [[nodiscard]] const Labels& labels() const { return labels_; }
    [[nodiscard]] Index count() const { return count_; }
    [[nodiscard]] const Region& operator[](Label region) const { return regions_[region]; }
    /// 0 for a region that was merged away.
    [[nodiscard]] Index size(Label region) const { return std::ssize(regions_[region].vertices); }
    /// The rows that count as evidence: not those of negligible weight.
    [[nodiscard]] double rows(Label region) const {
        return std::min(regions_[region].copies,
                        10 * regions_[region].mass / graph_->typical_weight);
    }
    /// The mean length of a vertex's links; 0 if it is on a rim.
    [[nodiscard]] float inland_length(Label vertex) const { return inland_lengths_[vertex]; }
    /// The regions that were linked before any merge.
    [[nodiscard]] const std::vector<std::pair<Label, Label>>& linked_pairs() const {
        return pairs_;
    }

    void merge(Label a, Label b) {
        if (size(a) < size(b)) std::swap(a, b);
        Region& kept = regions_[a];
        const Region gone = std::exchange(regions_[b], {});
        for (const Label vertex : gone.vertices) labels_[vertex] = a;
        kept.vertices.insert(kept.vertices.end(), gone.vertices.begin(), gone.vertices.end());
        kept.rim.insert(kept.rim.end(), gone.rim.begin(), gone.rim.end());
        kept.copies += gone.copies;
        kept.mass += gone.mass;
        --count_;
    }

private:
    const DensityGraph* graph_;
    Labels labels_;
    std::vector<Region> regions_;
    std::vector<std::pair<Label, Label>> pairs_;
    std::vector<float> inland_lengths_;
    Index count_ = 0;
};

}  // namespace covey::ensemble
