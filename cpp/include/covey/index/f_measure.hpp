// The F-measure (Eq. 6-8 of Alotaibi): each class's best match among the clusters. 1 is best.
#pragma once

#include <covey/index/contingency.hpp>

namespace covey {

/// Recall counts `beta` times as much as precision.
inline double f_measure(LabelSpan truth, LabelSpan labels, Weights weights = {}, double beta = 1) {
    require(beta > 0 && std::isfinite(beta), "beta must be positive");
    const Contingency table(truth, labels, weights);
    std::vector<double> best(table.classes.size());
    for (const auto& [of_class, of_cluster, weight] : table.overlaps) {
        const double sizes = beta * beta * table.classes[of_class] + table.clusters[of_cluster];
        best[of_class] = std::max(best[of_class], (beta * beta + 1) * weight / sizes);
    }
    return std::inner_product(best.begin(), best.end(), table.classes.begin(), 0.0) / table.total;
}

struct FMeasure {
    static constexpr const char* name = "f_measure";
    static constexpr auto score = &f_measure;
};

template <>
struct Listed<ExternalIndices, 2> {
    using type = FMeasure;
};

}  // namespace covey
