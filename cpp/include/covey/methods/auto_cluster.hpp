// Clusters a numeric matrix with nothing given: it picks the method and the number of clusters.
// The columns are taken as they are, so they should be in comparable units.
#pragma once

#include <covey/methods/auto/contest.hpp>
#include <covey/methods/auto/stability.hpp>

namespace covey {
namespace automatic {

/// Per cluster, the distance beyond which a row is a stray: half as many deviations again as in
/// the rule for means, which flags 1% of a clean Gaussian.
inline std::vector<double> stray_radii(std::span<const double> squares, const Labels& labels,
                                       Weights weights, Index clusters, Run& run) {
    return flag_outliers(squares, labels, weights, clusters, run, 1.5 * outlier_deviations).radii;
}

/// Numbers the clusters by weight, the heaviest first.
inline void sort_clusters(Candidate& chosen, const Points<double>& points) {
    std::vector<double> weights(chosen.clusters);
    for (Index i = 0; i < points.rows; ++i) weights[chosen.labels[i]] += points.weight(i);
    // Equal ones go in the order of their first rows, which does not depend on the search.
    Labels order;
    for (const Label label : chosen.labels) {
        if (std::ranges::find(order, label) == order.end()) order.push_back(label);
    }
    std::ranges::stable_sort(order, std::greater{}, [&](Label j) { return weights[j]; });
    Labels number(chosen.clusters);
    for (Label place = 0; place < chosen.clusters; ++place) number[order[place]] = place;
    for (Label& label : chosen.labels) label = number[label];
    for (Label& label : chosen.unit_labels) label = number[label];
}

inline AutoModel model_of(const Sketch& sketch, Candidate chosen, Run& run) {
    const Weights weights = sketch.summary.weights;
    if (chosen.radii.empty()) {
        // From the smeared rows, or a row would be a stray for differing at all from a tied
        // majority.
        const Labels nearest = nearest_units(chosen.units, sketch.coordinates, run);
        chosen.radii =
            stray_radii(squared_unit_distances(chosen.units, sketch.smeared, nearest, run), nearest,
                        weights, chosen.clusters, run);
        // Rounding alone must make no stray of a row in a group without spread.
        for (double& radius : chosen.radii) radius += 1e-9;
    }
    const double residual_radius =
        stray_radii(sketch.squared_residuals, Labels(chosen.labels.size()), weights, 1, run)
            .front();
    return {sketch.projection, std::move(chosen.units), std::move(chosen.unit_labels),
            std::move(chosen.radii), 2 * residual_radius + 1e-6};
}

inline AutoResult choose_model(const Sketch& sketch, const AutoOptions& options, Run& run) {
    Contest contest(sketch, options, run);
    contest.decide();
    run.report(0.8);
    Candidate& chosen = contest.candidates.front();
    sort_clusters(chosen, sketch.points());
    AutoResult result{{}, chosen.clusters};
    for (const Candidate& candidate : contest.candidates)
        result.candidates.push_back({candidate.method, candidate.clusters, candidate.score});
    result.stability = stability_of(sketch, chosen, Random(options.seed).stream(1), run);
    result.k_scores = std::move(contest.k_scores);
    result.separated = contest.separated;
    result.at_bound = contest.at_bound;
    result.model = model_of(sketch, std::move(chosen), run);
    return result;
}

}  // namespace automatic

template <class T>
AutoResult auto_cluster(const Points<T>& points, const AutoOptions& options, Run& run) {
    if (options.clusters != 0) require_clusters(options.clusters, points.rows);
    require(options.max_clusters >= 0, "max_clusters must not be negative");
    require(options.steps.empty() || std::ssize(options.steps) == points.cols,
            "there must be one step for each column");
    require(options.levels.cols == 0 || (options.levels.rows == points.rows &&
                                         options.numbers >= 0 && options.numbers < points.cols),
            "the levels must match the rows, and leave columns for their indicators");
    // The neighbour graph takes rows^2 x columns steps.
    const Index usual_rows = points.cols <= 8 ? 16384 : 8192;
    const SketchOptions settings{
        .rows = std::max(usual_rows, 32 * std::max(options.clusters, options.max_clusters)),
        .cols = 32,
        .least_rows = options.clusters,
        .steps = options.steps};
    Random random = Random(options.seed).stream(0);
    AutoResult result =
        automatic::choose_model(make_sketch(points, settings, random, run), options, run);
    static_cast<Placement&>(result) = place_rows(points, result.model, run);
    return result;
}

template <class Derived>
AutoResult auto_cluster(const Eigen::MatrixBase<Derived>& points, const AutoOptions& options = {}) {
    return run_checked(points, options, [&](const auto& rows, Run& run) {
        return auto_cluster(rows, options, run);
    });
}

/// Labels new rows with the model of an earlier `auto_cluster`.
template <class Derived>
Placement place_rows(const Eigen::MatrixBase<Derived>& points, const AutoModel& model,
                     const Control& control = {}) {
    const AutoOptions options{.control = control};
    return run_checked(points, options,
                       [&](const auto& rows, Run& run) { return place_rows(rows, model, run); });
}

}  // namespace covey
