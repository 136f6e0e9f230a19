// Normalised mutual information: 1 for equal partitions, 0 for independent ones.
#pragma once

#include <covey/index/contingency.hpp>

namespace covey {

/// How the two entropies are averaged to normalise.
enum class Average { arithmetic, geometric, min, max };

inline double entropy(std::span<const double> sizes) {
    const double total = std::reduce(sizes.begin(), sizes.end());
    double sum = 0;
    for (const double size : sizes) sum -= size > 0 ? size / total * std::log(size / total) : 0;
    return sum;
}

inline double normalized_mutual_info_score(LabelSpan truth, LabelSpan labels, Weights weights = {},
                                           Average average = Average::arithmetic) {
    const Contingency table(truth, labels, weights);
    const double a = entropy(table.classes);
    const double b = entropy(table.clusters);
    if (a == 0 || b == 0) return a == b ? 1 : 0;
    double information = 0;
    for (const auto& [of_class, of_cluster, weight] : table.overlaps) {
        const double lift =
            weight / table.classes[of_class] * (table.total / table.clusters[of_cluster]);
        information += weight / table.total * std::log(lift);
    }
    const double averages[]{(a + b) / 2, std::sqrt(a * b), std::min(a, b), std::max(a, b)};
    return std::clamp(information / averages[static_cast<int>(average)], 0.0, 1.0);
}

struct MutualInfo {
    static constexpr const char* name = "normalized_mutual_info";
    static constexpr auto score = &normalized_mutual_info_score;
};

template <>
struct Listed<ExternalIndices, 1> {
    using type = MutualInfo;
};

}  // namespace covey
