// How two labellings of the same rows overlap, from which the external indices follow.
#pragma once

#include <covey/index/groups.hpp>
#include <covey/support/listed.hpp>

namespace covey {

/// The second list of `index/indices.hpp`. An entry has a `name` and a function `score` of
/// `(truth, labels, weights)`, which may take one more argument.
struct ExternalIndices;

/// Only the overlaps that occur are kept, so it is linear in the rows however many labels there
/// are.
struct Contingency {
    struct Overlap {
        Label of_class;
        Label of_cluster;
        double weight;
    };

    std::vector<Overlap> overlaps;
    std::vector<double> classes;
    std::vector<double> clusters;
    double total = 0;

    Contingency(LabelSpan truth, LabelSpan labels, Weights weights = {})
        : classes(count_clusters(truth)), clusters(count_clusters(labels)) {
        require(truth.size() == labels.size(), "both labellings must have the same length");
        check_weights(weights, std::ssize(truth));
        if (classes.size() * clusters.size() <= truth.size()) {
            count_in_table(truth, labels, weights);
        } else {
            count_by_class(Groups(truth, weights), labels);
        }
        for (const Overlap& overlap : overlaps) {
            classes[overlap.of_class] += overlap.weight;
            clusters[overlap.of_cluster] += overlap.weight;
            total += overlap.weight;
        }
    }

private:
    void count_in_table(LabelSpan truth, LabelSpan labels, Weights weights) {
        const auto width = static_cast<Label>(clusters.size());
        std::vector<double> table(classes.size() * width);
        for (std::size_t i = 0; i < truth.size(); ++i) {
            table[truth[i] * width + labels[i]] += weights.empty() ? 1 : weights[i];
        }
        for (Label cell = 0; cell < std::ssize(table); ++cell) {
            if (table[cell] > 0) overlaps.push_back({cell / width, cell % width, table[cell]});
        }
    }

    void count_by_class(const Groups& groups, LabelSpan labels) {
        Indices latest(clusters.size(), -1);
        for (Index g = 0; g < groups.count(); ++g) {
            const Index first = std::ssize(overlaps);
            for (Index place = groups.starts[g]; place < groups.starts[g + 1]; ++place) {
                const Label cluster = labels[groups.order[place]];
                if (latest[cluster] < first) {
                    latest[cluster] = std::ssize(overlaps);
                    overlaps.push_back({groups.labels[g], cluster, 0});
                }
                overlaps[latest[cluster]].weight += groups.weights[place];
            }
        }
    }
};

}  // namespace covey
