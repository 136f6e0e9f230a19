// Tabu search for the least sum of squares with a given number of clusters.
#pragma once

#include <covey/kmeans/kmeans.hpp>
#include <covey/kmeans/row_span.hpp>
#include <covey/methods/tabu/cell_moves.hpp>
#include <covey/methods/tabu/guided_moves.hpp>
#include <covey/methods/tabu/search.hpp>

namespace covey {
namespace tabu {

inline Found search(const Summary& summary, const TabuOptions& options, double deadline, Run& run) {
    const Points<double> rows = summary.points();
    if (options.moves == TabuMoves::cells) {
        return Search<CellMoves>(rows, options, deadline, run).run();
    }
    if (!row_span_pays(rows.rows, rows.cols)) {
        return Search<GuidedMoves>(rows, options, deadline, run).run();
    }
    const RowSpan span = row_span(summary.rows, run);
    const Points<double> turned = points_of(span.coordinates, rows.weights);
    Found found = Search<GuidedMoves>(turned, options, deadline, run).run();
    const Labels labels = nearest_centers(turned, found.centers, run);
    found.centers = cluster_means(rows, labels, options.clusters, run);
    found.inertia /= span.scale * span.scale;
    for (double& inertia : found.history) inertia = inertia / span.scale / span.scale;
    return found;
}

/// The work that the kernels count depends on the unit, and the search stops by that count. So it
/// runs in a unit of the table's own.
inline Found search_rescaled(Summary summary, const TabuOptions& options, double deadline,
                             Run& run) {
    const double reach = (summary.rows.rowwise() - summary.rows.row(0)).cwiseAbs().maxCoeff();
    require(reach < 1e150, "the values are too large: their squares overflow");
    const double unit = std::isnormal(reach) ? reach : 1;
    summary.rows /= unit;
    Found found = search(summary, options, deadline, run);
    found.centers *= unit;
    found.inertia *= unit * unit;
    for (double& inertia : found.history) inertia *= unit * unit;
    return found;
}

}  // namespace tabu

template <class T>
TabuResult tabu_kmeans(const Points<T>& points, const TabuOptions& options, Run& run) {
    require_clusters(options.clusters, points.rows);
    require(options.trials >= 1 && options.effort > 0, "trials and effort must be positive");
    require(options.iterations >= 0 && options.patience >= 0 && options.elite_size >= 0 &&
                options.tabu_size >= 0,
            "iterations, patience and the lists' sizes must not be negative");

    const Index enough_rows = std::max<Index>(16384, 128 * options.clusters);
    const bool sampled = options.summarize && points.rows > 2 * enough_rows;
    Random random = Random(options.seed).stream(0);
    Summary summary = summarize(points, sampled ? enough_rows : points.rows, random, run);
    TabuOptions settings = options;
    settings.clusters = std::min(options.clusters, summary.rows.rows());
    // The polish on all rows needs its share of the time.
    const double deadline = sampled ? run.max_time() / 2 : infinity;
    tabu::Found found = tabu::search_rescaled(std::move(summary), settings, deadline, run);

    const double least_shift = sampled ? 1e-6 * found.inertia / points.total_weight() : 0;
    TabuResult result{polish(points, std::move(found.centers), {.least_shift = least_shift}, run),
                      std::move(found.history)};
    for (double& inertia : result.history) inertia = std::max(inertia, result.inertia);
    result.history.push_back(result.inertia);
    result.iterations = static_cast<int>(result.history.size());
    return result;
}

template <class Derived>
TabuResult tabu_kmeans(const Eigen::MatrixBase<Derived>& points, const TabuOptions& options = {}) {
    return run_checked(points, options,
                       [&](const auto& rows, Run& run) { return tabu_kmeans(rows, options, run); });
}

}  // namespace covey
