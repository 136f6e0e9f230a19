// Clusters of any shape from many small k-means-like cells (Zhou, Lu & Saeidlou 2022): find local
// centres, link them into a graph, cut it, and label each row by its nearest centre.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include <covey/kmeans/summary.hpp>
#include <covey/methods/ensemble/cuts.hpp>
#include <covey/methods/ensemble/denoise.hpp>
#include <covey/methods/ensemble/local_nodes.hpp>
#include <covey/methods/ensemble/merging.hpp>
#include <covey/methods/ensemble/similarity.hpp>
#include <covey/support/finite.hpp>

namespace covey {

struct EnsembleOptions {
    /// 0 finds the number: from the significant valleys or, with a `radius`, by `merge_threshold`.
    Index clusters = 0;
    /// 0 lets the radius follow the density. A fixed one gives the published method, whose result
    /// depends much on it.
    double radius = 0;
    /// With a fixed radius only. The midpoint is quicker and usually better.
    Similarity similarity = Similarity::midpoint;
    /// With a fixed radius and no `clusters` only; relative to the median edge. Higher splits more.
    double merge_threshold = 0.01;
    /// Scale each column to [0, 1] first, as published. It suits columns in different units, but
    /// distorts shapes and lets one stray row flatten a column.
    bool scale = false;
    /// A larger table is searched on a weighted summary of about this many rows; 0 chooses 20,000
    /// for a few columns and down to 3,000 for many. More rows resolve smaller clusters.
    Index sample_size = 0;
    std::uint64_t seed = 0;
    Weights weights = {};
    Control control = {};
};

struct EnsembleResult : ensemble::NodeModel {
    Index clusters = 0;
    /// The label of each row's nearest node; no cluster is empty.
    Labels labels;
    /// Background noise. These rows keep a label.
    Mask outliers;
    /// With `scale`, the nodes live among the rows (x - offset) * factor. Otherwise both are empty.
    std::vector<double> offset;
    std::vector<double> factor;
    /// The evidence for the counts near the chosen one, if the valleys chose it; higher is better.
    std::map<Index, double> k_scores;
};

namespace ensemble {

/// The neighbour search of the default takes up to rows^2 x columns steps.
inline Index summary_rows(Index cols, const EnsembleOptions& options) {
    constexpr Index most = 20000;
    const auto affordable = static_cast<Index>(std::sqrt(2e9 / static_cast<double>(cols)));
    const Index usual = options.radius > 0 ? most : std::clamp<Index>(affordable, 3000, most);
    return std::max(options.sample_size > 0 ? options.sample_size : usual, 4 * options.clusters);
}

/// Searches again without the noise dimensions, if they set most of the distance between
/// neighbours. The view with more, or clearer, valleys wins: those dimensions may hide clusters
/// too.
inline Merged look_again(const Points<double>& points, const DensityGraph& graph, Merged first,
                         Index clusters, Run& run) {
    if (points.cols < 6) return first;
    const auto reduced =
        denoised(points, graph.source, foreground_weights(graph, first.labels), run);
    if (!reduced) return first;
    const DensityGraph view = density_graph(points_of(*reduced, points.weights), run);
    if (view.median_radius() > 0.6 * graph.median_radius()) return first;
    Merged second = merge_regions(view, clusters, run);
    if (std::tie(second.clusters, second.weakest) <= std::tie(first.clusters, first.weakest))
        return first;
    second.basins = graph.labels_from(view, second.basins);
    second.labels = graph.labels_from(view, second.labels);
    return second;
}

/// The default method, on a graph that was built from `points`. Fills the model and `k_scores`.
inline EnsembleResult cut_at_valleys(const Points<double>& points, const DensityGraph& graph,
                                     Index clusters, Run& run) {
    run.report(0.3);
    Merged merged = merge_regions(graph, clusters, run);
    if (!run.stopped()) merged = look_again(points, graph, std::move(merged), clusters, run);
    EnsembleResult result;
    static_cast<NodeModel&>(result) =
        local_nodes(points, graph, std::move(merged.basins), merged.labels, run);
    result.k_scores = std::move(merged.k_scores);
    return result;
}

inline EnsembleResult cut_as_published(const Points<double>& points, const EnsembleOptions& options,
                                       Random& random, Run& run) {
    LocalClusters local =
        base_rounds(points, std::max<Index>(options.clusters, 2), options.radius, random, run);
    EnsembleResult result;
    result.edges = cluster_graph(points, local, options.radius, options.similarity, run);
    result.nodes = std::move(local.centers);
    result.node_labels =
        options.clusters > 0
            ? normalized_cut(result.nodes, result.edges, options.clusters, random, run)
            : meta_clusters(points, result.nodes, result.edges, options.merge_threshold, run);
    result.node_radii.assign(result.nodes.rows(), options.radius);
    return result;
}

/// The final assignment: sets `clusters`, `labels` and `outliers` from the model. Clusters are
/// numbered as they appear, and the nodes of one that no row is nearest to are dropped.
template <class T>
void label_rows(const Points<T>& points, EnsembleResult& result, Run& run) {
    result.labels = nearest_nodes(points, result.nodes, run);
    result.outliers.resize(points.rows);
    run.for_blocks(points.rows, rows_per_task(4 * points.cols), [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
            const Label node = result.labels[i];
            const double square =
                squared_distance(points.row(i), &result.nodes(node, 0), points.cols);
            result.outliers[i] =
                static_cast<std::uint8_t>(std::sqrt(square) > result.node_radii[node]);
            result.labels[i] = result.node_labels[node];
        }
    });
    Labels numbers(std::ranges::max(result.node_labels) + 1, -1);
    Label count = 0;
    for (Label& label : result.labels) {
        if (numbers[label] < 0) numbers[label] = count++;
        label = numbers[label];
    }
    result.clusters = count;
    for (Label& label : result.node_labels) label = numbers[label];
    result.drop_unlabelled();
}

template <class T>
EnsembleResult fit_unscaled(const Points<T>& points, const EnsembleOptions& options, Run& run) {
    Random random(options.seed);
    const Summary summary = summarize(points, summary_rows(points.cols, options), random, run);
    const Points<double> sample = summary.points();
    EnsembleResult result = options.radius > 0 ? cut_as_published(sample, options, random, run)
                                               : cut_at_valleys(sample, density_graph(sample, run),
                                                                options.clusters, run);
    run.report(0.7);
    label_rows(points, result, run);
    return result;
}

/// Maps the rows of positive weight into [0, 1], and a constant column to 0.
template <class T>
EnsembleResult fit_scaled(const Points<T>& points, const EnsembleOptions& options, Run& run) {
    std::vector<double> low(points.cols, infinity);
    std::vector<double> high(points.cols, -infinity);
    for (Index i = 0; i < points.rows; ++i) {
        for (Index c = 0; c < points.cols && points.weight(i) > 0; ++c) {
            low[c] = std::min<double>(low[c], points.row(i)[c]);
            high[c] = std::max<double>(high[c], points.row(i)[c]);
        }
    }
    std::vector<double> factor(points.cols);
    for (Index c = 0; c < points.cols; ++c)
        factor[c] = high[c] > low[c] ? 1 / (high[c] - low[c]) : 0;
    Matrix<double> scaled(points.rows, points.cols);
    run.for_blocks(points.rows, rows_per_task(4 * points.cols), [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
            for (Index c = 0; c < points.cols; ++c)
                scaled(i, c) = (points.row(i)[c] - low[c]) * factor[c];
        }
    });
    EnsembleResult result = fit_unscaled(points_of(scaled, points.weights), options, run);
    result.offset = std::move(low);
    result.factor = std::move(factor);
    return result;
}

}  // namespace ensemble

template <class T>
EnsembleResult ensemble_kmeans(const Points<T>& points, const EnsembleOptions& options, Run& run) {
    require(options.clusters >= 0 && options.clusters <= points.rows,
            "clusters must be between 0 and the number of rows");
    require(options.radius >= 0 && std::isfinite(options.radius),
            "the radius must be finite and not negative");
    require(options.merge_threshold >= 0, "merge_threshold must not be negative");
    require(options.sample_size >= 0, "sample_size must not be negative");
    return options.scale ? ensemble::fit_scaled(points, options, run)
                         : ensemble::fit_unscaled(points, options, run);
}

template <class Derived>
EnsembleResult ensemble_kmeans(const Eigen::MatrixBase<Derived>& matrix,
                               const EnsembleOptions& options = {}) {
    return run_checked(matrix, options, [&](const auto& points, Run& run) {
        return ensemble_kmeans(points, options, run);
    });
}

}  // namespace covey
