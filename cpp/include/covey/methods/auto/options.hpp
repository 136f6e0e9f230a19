// The settings and the result of automatic clustering.
#pragma once

#include <map>

#include <covey/methods/auto/model.hpp>

namespace covey {

struct AutoOptions {
    /// 0 finds the number, which may be 1.
    Index clusters = 0;
    /// The most clusters that may be found; 0 allows up to 256, at three rows or more each.
    Index max_clusters = 0;
    /// Naming one saves the time of the others.
    AutoMethod method = AutoMethod::any;
    /// The step between each column's possible values; if empty, read from the rows.
    std::span<const double> steps = {};
    /// For a table with categories: each row's level in each, from 0 and negative for a hole. The
    /// matrix then has `numbers` columns of numbers, followed by the levels' indicators.
    Levels levels = {};
    Index numbers = 0;
    /// Whether some category is known to depend on other columns; then the table is never one
    /// cloud.
    bool related = false;
    std::uint64_t seed = 0;
    Weights weights = {};
    Control control = {};
};

struct AutoScore {
    AutoMethod method;
    Index clusters;
    /// About how many of its clusters stand clear; with categories, how much it tells about them.
    double score;
};

struct AutoResult : Placement {
    /// The largest is cluster 0.
    Index clusters = 0;
    /// For `place_rows`.
    AutoModel model = {};
    /// The chosen one first, then each other method's best.
    std::vector<AutoScore> candidates = {};
    /// The chosen method's evidence for each number of clusters; higher is better.
    std::map<Index, double> k_scores = {};
    /// Per cluster, from 0 to 1: how well it comes back from parts of the rows.
    std::vector<double> stability = {};
    /// Whether the evidence for groups is more than chance explains; only for `clusters` 0.
    bool separated = false;
    /// Whether the data seems to have at least `max_clusters` groups.
    bool at_bound = false;
};

}  // namespace covey
