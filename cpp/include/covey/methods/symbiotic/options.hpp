// The settings and the result of the symbiotic search.
#pragma once

#include <map>

#include <covey/kmeans/result.hpp>

namespace covey {

enum class SymbioticVariant : std::uint8_t {
    /// Organisms are k-means solutions; moves exchange, split, merge and relocate centres.
    guided,
    /// As published: organisms are vectors of centres and activations. SOS alone, with plain
    /// k-means on the best organism, or improved and with outlier-excluding k-means.
    sos,
    sosk,
    isosk
};

/// The published indices reproduce the paper, but answer 2 for many plain blobs.
enum class SymbioticIndex : std::uint8_t { valleys, davies_bouldin, cs };

struct SymbioticOptions {
    /// 0 finds the number.
    Index clusters = 0;
    /// The most clusters that may be found; 0 allows up to 256, at three rows or more each.
    Index max_clusters = 0;
    SymbioticVariant variant = SymbioticVariant::guided;
    SymbioticIndex index = SymbioticIndex::valleys;
    /// More search more widely, in proportionally more time. At least 3.
    Index organisms = 4;
    Index iterations = 50;
    /// Iterations without a better best organism that end the search; 0 for no such limit.
    Index patience = 2;
    std::uint64_t seed = 0;
    Weights weights = {};
    Control control = {};

    /// As published (Ikotun and Ezugwu 2022): 40 + 2g organisms with g = 2.
    static SymbioticOptions paper(SymbioticVariant variant = SymbioticVariant::isosk,
                                  SymbioticIndex index = SymbioticIndex::davies_bouldin,
                                  Index max_clusters = 10) {
        return {.max_clusters = max_clusters,
                .variant = variant,
                .index = index,
                .organisms = 44,
                .iterations = 200,
                .patience = 0};
    }
};

struct SymbioticResult : KMeansResult {
    /// The best organism's fitness; lower is better.
    double objective = 0;
    /// That fitness after each iteration.
    std::vector<double> history = {};
    /// Minus the best fitness seen with each number of clusters.
    std::map<Index, double> k_scores = {};
    /// Whether the data seems to have at least `max_clusters` groups.
    bool at_bound = false;
};

}  // namespace covey
