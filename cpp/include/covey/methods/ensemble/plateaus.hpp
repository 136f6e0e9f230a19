// Most basins of the density are parted by no valley at all. Sums over the links between them show
// that, so they merge without a look at their rows.
#pragma once

#include <algorithm>
#include <queue>
#include <vector>

#include <covey/methods/ensemble/valley.hpp>

namespace covey::ensemble {

/// Sums over some links.
struct Bundle {
    double links = 0;
    /// Mass per unit length: the mean mass of a link's ends, over its length.
    double flow = 0;
    /// Inverse cubes of the lengths, so that a few short links outweigh many across a gap.
    double touch = 0;

    void operator+=(const Bundle& other) {
        links += other.links;
        flow += other.flow;
        touch += other.touch;
    }
};

/// The links from one part of a graph to the part `to`.
struct Contact : Bundle {
    Label to;
};

/// Adds up contacts by their other end.
class ContactSums {
public:
    explicit ContactSums(Index parts) : sums_(parts) {}

    void add(Label to, const Bundle& links) {
        if (sums_[to].links == 0) touched_.push_back(to);
        sums_[to] += links;
    }

    /// Hands over the sums and starts afresh.
    void move_to(std::vector<Contact>& contacts) {
        contacts.resize(touched_.size());
        for (std::size_t j = 0; j < touched_.size(); ++j)
            contacts[j] = {std::exchange(sums_[touched_[j]], {}), touched_[j]};
        touched_.clear();
    }

private:
    std::vector<Bundle> sums_;
    Labels touched_;
};

/// Each part's contacts with the others.
inline std::vector<std::vector<Contact>> contacts_of(const DensityGraph& graph, const Labels& parts,
                                                     const std::vector<Labels>& members, Run& run) {
    std::vector<std::vector<Contact>> contacts(members.size());
    const Index block = 1 + std::ssize(members) / std::min<Index>(1 + graph.size() / 1000, 16);
    run.for_blocks(std::ssize(members), block, [&](Index begin, Index end, int) {
        ContactSums sums(std::ssize(members));
        std::vector<Arc> exits;
        for (Index part = begin; part < end; ++part) {
            Index links = 0;
            for (const Label i : members[part]) links += std::ssize(graph.links_of(i));
            if (std::ssize(exits) < links) exits.resize(links);
            Arc* next = exits.data();
            for (const Label i : members[part]) {
                for (const Link link : graph.links_of(i)) {
                    const bool leaves = parts[link.to] != part;
                    *next = {i, link};
                    next += static_cast<int>(leaves);
                }
            }
            for (const auto& [from, link] : std::span(exits.data(), next)) {
                const double inverse = 1 / link.length;
                sums.add(parts[link.to], {1, inverse * (graph.mass[from] + graph.mass[link.to]) / 2,
                                          inverse * inverse * inverse});
            }
            sums.move_to(contacts[part]);
        }
    });
    return contacts;
}

/// Some basins, as far as sums can describe them.
struct Plateau {
    Index size = 0;
    /// The mass per unit length at each vertex, summed.
    double flow = 0;
    /// The flow across its widest known cut.
    double cut = 0;

    Plateau(const DensityGraph& graph, const Labels& basin) : size(std::ssize(basin)) {
        // The farther neighbours of a tiny basin lie outside it.
        const auto inside = static_cast<int>(std::clamp<Index>(size - 1, 1, most_neighbors));
        for (const Label i : basin) flow += graph.mass[i] / mean_length(graph.nearest(i, inside));
        // A basin is compact, so a cut through it meets size^(1 - 1 / dimension) vertices.
        cut = links_across * flow * std::pow(size, -1 / graph.dimension);
    }

    void absorb(Plateau& other, const Bundle& border) {
        size += std::exchange(other.size, 0);
        flow += other.flow;
        cut = std::max({cut, other.cut, border.flow});
    }

    /// How many times narrower, or thinner, a border is than the plateau.
    [[nodiscard]] double depth_at(const Bundle& border) const {
        return std::max(cut, border.links * flow / static_cast<double>(size)) / border.flow;
    }

    /// The links that cross a cut, for each vertex along it.
    static constexpr double links_across = 6;
};

/// Whether a border has the rows of a cut through the thinner side, to one standard deviation.
inline bool is_level(const Plateau& a, const Plateau& b, const Bundle& border, double noise) {
    const double depth = std::min(a.depth_at(border), b.depth_at(border)) / chance_depth;
    return 2 * std::sqrt(border.links / Plateau::links_across) * (std::sqrt(depth) - 1) <= noise;
}

/// Smallest first, merges each basin with the one that it touches most, if their border is level.
/// Returns each vertex's region; at least `keep` remain.
inline Labels merge_plateaus(const DensityGraph& graph, Labels basins, Index keep, Run& run) {
    const std::vector<Labels> members = members_of(basins);
    Index count = std::ssize(members);
    if (count <= keep) return basins;
    std::vector<std::vector<Contact>> contacts = contacts_of(graph, basins, members, run);
    std::vector<Plateau> plateaus;
    using Entry = std::pair<Index, Label>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> smallest;
    for (Label a = 0; a < count; ++a)
        smallest.emplace(plateaus.emplace_back(graph, members[a]).size, a);
    Components merged(count);
    ContactSums sums(count);
    while (!smallest.empty() && count > keep) {
        const auto [size, a] = smallest.top();
        smallest.pop();
        // Sums cannot judge one repeated row, whose mass does not spread along its links.
        const bool repeated = size == 1 && graph.copies[members[a].front()] > 1;
        if (plateaus[a].size != size || repeated) continue;
        for (const Contact& contact : contacts[a]) {
            if (const Label to = merged.find(contact.to); to != a) sums.add(to, contact);
        }
        sums.move_to(contacts[a]);
        const Contact border = std::ranges::max(contacts[a], {}, &Contact::touch);
        const Label b = border.to;
        if (!is_level(plateaus[a], plateaus[b], border, graph.noise)) continue;
        merged.join(a, b);
        plateaus[b].absorb(plateaus[a], border);
        contacts[b].insert(contacts[b].end(), contacts[a].begin(), contacts[a].end());
        contacts[a] = std::vector<Contact>();
        smallest.emplace(plateaus[b].size, b);
        --count;
    }
    const Labels regions = merged.labels();
    for (Label& label : basins) label = regions[label];
    return basins;
}

}  // namespace covey::ensemble
