// Symbiotic organisms search with k-means: round clusters, unknown k, outliers.
#pragma once

#include <covey/kmeans/distinct.hpp>
#include <covey/kmeans/kmeans.hpp>
#include <covey/methods/symbiotic/guided_moves.hpp>
#include <covey/methods/symbiotic/vector_moves.hpp>

namespace covey {
namespace symbiotic {

/// A search's evidence, and its centres in the table's own columns.
struct Found {
    Matrix<double> centers;
    std::vector<double> history;
    std::map<Index, double> k_scores;
    bool at_bound = false;
};

inline Found search_as_published(const Points<double>& points, const SymbioticOptions& options,
                                 Index most, Run& run) {
    VectorMoves moves(points, options, most, run);
    auto ecosystem = evolve(moves, options, run);
    // The published bound is a setting of the experiment, so reaching it is no news.
    return {moves.active_centers(ecosystem.best.genes), std::move(ecosystem.history),
            std::move(ecosystem.k_scores)};
}

inline Found search_guided(const Sketch& sketch, const SymbioticOptions& options, Index most,
                           Run& run) {
    const Points<double> rows = sketch.summary.points();
    const bool automatic = options.clusters == 0;
    Matrix<double> repeated = repeated_rows(rows, most);
    if (repeated.size() > 0) {
        const Index count = repeated.rows();
        return {std::move(repeated), {-static_cast<double>(count)}, {{count, count}}};
    }
    GuidedMoves moves(sketch, options, most, run);
    auto ecosystem = evolve(moves, options, run);
    const GuidedOrganism& best = ecosystem.best;
    Found found{cluster_means(rows, best.state.labels, best.state.clusters(), run),
                std::move(ecosystem.history), std::move(ecosystem.k_scores)};
    if (automatic && options.index == SymbioticIndex::valleys) {
        found.centers = without_centers(found.centers, best.valleys.negligible);
        found.k_scores[1] = 0;
        if (!moves.beyond_bound && !best.valleys.convincing()) {
            found.centers = sketch.projection.mean;
            found.history.push_back(0);
        }
    }
    found.at_bound =
        automatic && (moves.beyond_bound || (found.centers.rows() == most && most > 2));
    found.centers = polish(rows, std::move(found.centers),
                           {.max_iterations = 20, .exclude_outliers = true}, run)
                        .centers;
    return found;
}

}  // namespace symbiotic

template <class T>
SymbioticResult symbiotic_kmeans(const Points<T>& points, const SymbioticOptions& options,
                                 Run& run) {
    if (options.clusters != 0) require_clusters(options.clusters, points.rows);
    require(options.max_clusters >= 0 && options.iterations >= 0 && options.patience >= 0,
            "max_clusters, iterations and patience must not be negative");
    require(options.organisms >= 3, "the search needs at least three organisms");
    const auto most_for = [&](Index rows) {
        return symbiotic::cluster_bound(options.clusters, options.max_clusters, rows);
    };

    Random random = Random(options.seed).stream(0);
    symbiotic::Found found;
    LloydOptions finish{.max_iterations = 0,
                        .exclude_outliers = options.variant == SymbioticVariant::isosk};
    if (options.variant == SymbioticVariant::guided) {
        const Sketch sketch = make_sketch(
            points,
            {.rows = std::max<Index>(16384, 32 * std::max(options.clusters, options.max_clusters)),
             .least_rows = options.clusters},
            random, run);
        found = symbiotic::search_guided(sketch, options, most_for(sketch.coordinates.rows()), run);
        finish = {.max_iterations = 3, .exclude_outliers = true};
    } else {
        const Summary all = summarize(points, points.rows, random, run);
        found =
            symbiotic::search_as_published(all.points(), options, most_for(all.rows.rows()), run);
    }
    SymbioticResult result{polish(points, std::move(found.centers), finish, run),
                           found.history.back(), std::move(found.history),
                           std::move(found.k_scores), found.at_bound};
    result.iterations = static_cast<int>(result.history.size());
    return result;
}

template <class Derived>
SymbioticResult symbiotic_kmeans(const Eigen::MatrixBase<Derived>& points,
                                 const SymbioticOptions& options = {}) {
    return run_checked(points, options, [&](const auto& rows, Run& run) {
        return symbiotic_kmeans(rows, options, run);
    });
}

}  // namespace covey
