// What an internal index scores.
#pragma once

#include <covey/index/groups.hpp>
#include <covey/support/listed.hpp>

namespace covey {

/// The list of `index/indices.hpp`. An entry has a `name`, its `best` and `worst` values, and
/// `score(clustering, run)`. If it also has `of_means(points, labels, power, run)`, that serves the
/// Euclidean metric.
struct InternalIndices;

struct Clustering {
    const Dissimilarity& distances;
    LabelSpan labels;
    Weights weights = {};
    /// One row of each cluster, as its centre. Without them an index finds those that it needs.
    IndexSpan medoids = {};
    /// Asks for the index as Villuendas-Rey et al. define it.
    bool swarm_variant = false;
    /// A cluster's spread is the mean distance to its centre (1), or the root mean square (2).
    int power = 1;
    /// A search knows the spread around each of the `medoids`, and passes it to spare the work.
    std::span<const double> spreads = {};

    [[nodiscard]] Groups groups() const {
        require_square(distances);
        require(std::ssize(labels) == distances.rows(), "there must be one label for each row");
        Groups found(labels, weights);
        require(found.count() >= 2, "an index needs at least two clusters");
        return found;
    }
};

}  // namespace covey
