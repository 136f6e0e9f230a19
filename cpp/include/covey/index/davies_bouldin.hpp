// The Davies-Bouldin index (Eq. 5 of Villuendas-Rey et al., Eq. 16-17 of Ikotun and Ezugwu).
// Lower is better.
#pragma once

#include <covey/index/centroids.hpp>
#include <covey/index/medoid_spreads.hpp>

namespace covey {

/// The mean over the clusters of their worst (spread + spread) / `separation(a, b)`. Two centres
/// that coincide have the ratio `coinciding`: the default keeps a search from exploiting them.
template <class Separation>
double davies_bouldin(std::span<const double> spreads, Separation separation,
                      double coinciding = infinity) {
    const Index clusters = std::ssize(spreads);
    if (clusters < 2) return infinity;
    double sum = 0;
    for (Index a = 0; a < clusters; ++a) {
        double worst = 0;
        for (Index b = 0; b < clusters; ++b) {
            if (b == a) continue;
            const double apart = separation(a, b);
            worst = std::max(worst, apart > 0 ? (spreads[a] + spreads[b]) / apart : coinciding);
        }
        sum += worst;
    }
    return sum / static_cast<double>(clusters);
}

struct DaviesBouldin {
    static constexpr const char* name = "davies_bouldin";
    static constexpr double best = 0;
    static constexpr double worst = infinity;

    /// As in scikit-learn, pairs of centres that coincide are left out, except in a search.
    static double score(const Clustering& clustering, Run& run) {
        MedoidSpreads found(clustering, run);
        return davies_bouldin(found.spreads, found.separation(),
                              clustering.spreads.empty() ? 0 : infinity);
    }

    template <class T>
    static double of_means(const Points<T>& points, LabelSpan labels, int power, Run& run) {
        require(power == 1 || power == 2, "the power must be 1 or 2");
        const Centroids centroids = find_centroids(points, labels, run);
        std::vector<double> spreads = scatter(points, labels, centroids, power, run);
        for (Index c = 0; c < centroids.count(); ++c) {
            spreads[c] = std::pow(spreads[c] / centroids.totals[c], 1.0 / power);
        }
        return davies_bouldin(spreads, centroids.separation(run), 0);
    }
};

template <>
struct Listed<InternalIndices, 1> {
    using type = DaviesBouldin;
};

}  // namespace covey
