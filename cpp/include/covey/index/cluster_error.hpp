// The cluster error (Eq. 6 of Villuendas-Rey et al.): one minus the purity. 0 is best.
#pragma once

#include <covey/index/contingency.hpp>

namespace covey {

inline double cluster_error(LabelSpan truth, LabelSpan labels, Weights weights = {}) {
    const Contingency table(truth, labels, weights);
    std::vector<double> strangers = table.clusters;
    for (const auto& [of_class, of_cluster, weight] : table.overlaps) {
        strangers[of_cluster] =
            std::min(strangers[of_cluster], table.clusters[of_cluster] - weight);
    }
    return std::reduce(strangers.begin(), strangers.end()) / table.total;
}

struct ClusterError {
    static constexpr const char* name = "cluster_error";
    static constexpr auto score = &cluster_error;
};

template <>
struct Listed<ExternalIndices, 3> {
    using type = ClusterError;
};

}  // namespace covey
