// Labels checked, weighed and sorted by cluster, as the indices need them.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include <covey/distance/dissimilarity.hpp>

namespace covey {

using LabelSpan = std::span<const Label>;

/// One more than the highest label.
inline Index count_clusters(LabelSpan labels) {
    require(!labels.empty(), "there are no labels");
    Label lowest = 0;
    Label highest = 0;
    for (const Label label : labels) {
        lowest = std::min(lowest, label);
        highest = std::max(highest, label);
    }
    require(lowest == 0, "labels must not be negative");
    return Index{highest} + 1;
}

/// A row of weight w stands for itself and, if w > 1, for w - 1 copies. This is the copies' share.
inline double share_of_copies(double weight) { return weight > 1 ? 1 - 1 / weight : 0; }

/// How many rows the weights stand for.
inline double effective_rows(Weights weights, Index rows) {
    double count = weights.empty() ? static_cast<double>(rows) : 0;
    for (const double weight : weights) count += weight > 0 ? std::max(weight, 1.0) : 0;
    return count;
}

/// The rows in the order of their clusters. Rows of weight zero are left out, and so are the
/// clusters that have no other.
struct Groups {
    Indices order;
    /// The weights, in that order.
    std::vector<double> weights;
    /// Group g is order[starts[g]] .. order[starts[g + 1] - 1].
    Indices starts;
    Labels labels;
    std::vector<double> totals;

    Groups(LabelSpan row_labels, Weights row_weights) {
        check_weights(row_weights, std::ssize(row_labels));
        const auto weight = [&](Index i) { return row_weights.empty() ? 1.0 : row_weights[i]; };
        Indices next(count_clusters(row_labels));
        for (Index i = 0; i < std::ssize(row_labels); ++i) next[row_labels[i]] += weight(i) > 0;
        starts.push_back(0);
        for (Label label = 0; label < std::ssize(next); ++label) {
            const Index size = std::exchange(next[label], starts.back());
            if (size == 0) continue;
            labels.push_back(label);
            starts.push_back(starts.back() + size);
        }
        order.resize(starts.back());
        weights.resize(starts.back());
        for (Index i = 0; i < std::ssize(row_labels); ++i) {
            if (weight(i) == 0) continue;
            const Index place = next[row_labels[i]]++;
            order[place] = i;
            weights[place] = weight(i);
        }
        for (Index g = 0; g < count(); ++g) {
            totals.push_back(
                std::reduce(weights.begin() + starts[g], weights.begin() + starts[g + 1]));
        }
    }

    [[nodiscard]] Index count() const { return std::ssize(labels); }
    [[nodiscard]] Index rows() const { return std::ssize(order); }
    [[nodiscard]] Range range(Index group) const { return {starts[group], starts[group + 1]}; }
    [[nodiscard]] Index group_at(Index place) const {
        return std::upper_bound(starts.begin(), starts.end(), place) - starts.begin() - 1;
    }

    /// Calls `visit(group, part)` for the part of each group that lies within `places`.
    template <class Visit>
    void for_each_part(Range places, Visit visit) const {
        for (Index g = group_at(places.begin); starts[g] < places.end; ++g) {
            visit(g, Range{std::max(starts[g], places.begin), std::min(starts[g + 1], places.end)});
        }
    }

    /// Runs `body(group, part)` in parallel over parts of a few rows, none of which spans groups.
    void parallel_parts(Run& run, FunctionRef<void(Index, Range)> body) const {
        run.for_blocks(rows(), Tile::max_rows,
                       [&](Index begin, Index end, int) { for_each_part({begin, end}, body); });
    }
};

/// A row's distance to itself is no pair of rows, unless its weight makes it several.
inline void drop_self_distances(const Tile& tile, const Groups& groups) {
    const Index end = std::min(tile.first_row + tile.rows, tile.first_col + tile.cols);
    for (Index i = std::max(tile.first_row, tile.first_col); i < end; ++i) {
        if (groups.weights[i] <= 1) tile.row(i - tile.first_row)[i - tile.first_col] = 0;
    }
}

}  // namespace covey
