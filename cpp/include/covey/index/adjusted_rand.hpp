// The adjusted Rand index (Eq. 7 of Villuendas-Rey et al.): 1 for equal partitions, 0 by chance.
#pragma once

#include <covey/index/contingency.hpp>

namespace covey {

/// `self_pairs` is the weight of rows paired with themselves: without weights, the number of rows.
inline double adjusted_rand(const Contingency& table, double self_pairs) {
    const auto squares = [](const std::vector<double>& sizes) {
        return std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);
    };
    double shared = 0;
    for (const auto& overlap : table.overlaps) shared += overlap.weight * overlap.weight;
    // Ordered pairs of rows that are together in both, in one, or in neither labelling.
    const double both = shared - self_pairs;
    const double class_only = squares(table.classes) - shared;
    const double cluster_only = squares(table.clusters) - shared;
    const double neither = table.total * table.total - shared - class_only - cluster_only;
    if (!clearly_less(shared, shared + class_only + cluster_only)) return 1;
    return 2 * (both * neither - class_only * cluster_only) /
           ((both + class_only) * (class_only + neither) +
            (both + cluster_only) * (cluster_only + neither));
}

inline double adjusted_rand_score(LabelSpan truth, LabelSpan labels, Weights weights = {}) {
    double self_pairs = weights.empty() ? static_cast<double>(truth.size()) : 0;
    for (const double weight : weights) self_pairs += weight * std::min(weight, 1.0);
    return adjusted_rand(Contingency(truth, labels, weights), self_pairs);
}

struct AdjustedRand {
    static constexpr const char* name = "adjusted_rand";
    static constexpr auto score = &adjusted_rand_score;
};

template <>
struct Listed<ExternalIndices, 0> {
    using type = AdjustedRand;
};

}  // namespace covey
