// Disjoint sets, and lists of labels.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <covey/support/matrix.hpp>

namespace covey::ensemble {

/// Disjoint sets of vertices.
class Components {
public:
    explicit Components(Index size) : parent_(size) {
        std::iota(parent_.begin(), parent_.end(), 0);
    }

    /// Each vertex must lead to one that is its own parent.
    explicit Components(Labels parents) : parent_(std::move(parents)) {}

    /// A vertex of the same set, and often the one that `find` gives.
    [[nodiscard]] Label parent(Label vertex) const { return parent_[vertex]; }

    Label find(Label vertex) {
        while (parent_[vertex] != vertex) vertex = parent_[vertex] = parent_[parent_[vertex]];
        return vertex;
    }

    void join(Label a, Label b) { parent_[find(a)] = find(b); }

    /// Each vertex's set, numbered from 0.
    Labels labels() {
        Labels roots(parent_.size());
        for (Label i = 0; i < std::ssize(roots); ++i) roots[i] = find(i);
        renumber(roots);
        return roots;
    }

    /// Numbers the labels 0, 1, ... in the order in which they appear; returns how many there are.
    static Label renumber(Labels& labels) {
        Labels numbers(std::ranges::max(labels) + 1, -1);
        Label count = 0;
        for (Label& label : labels) {
            if (numbers[label] < 0) numbers[label] = count++;
            label = numbers[label];
        }
        return count;
    }

private:
    Labels parent_;
};

/// The places of each label.
inline std::vector<Labels> members_of(const Labels& labels) {
    std::vector<Index> sizes(std::ranges::max(labels) + 1);
    for (const Label label : labels) ++sizes[label];
    std::vector<Labels> members(sizes.size());
    for (Index j = 0; j < std::ssize(sizes); ++j) members[j].reserve(sizes[j]);
    for (Label i = 0; i < std::ssize(labels); ++i) members[labels[i]].push_back(i);
    return members;
}

}  // namespace covey::ensemble
