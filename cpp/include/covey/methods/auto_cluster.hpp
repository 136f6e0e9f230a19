// Clusters a numeric matrix with nothing given: it picks the method and the number of clusters.
// The columns are taken as they are, so they should be in comparable units.
#pragma once

#include <covey/methods/auto/by_information.hpp>
#include <covey/methods/auto/by_valleys.hpp>
#include <covey/methods/auto/one_cloud.hpp>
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

/// `sample` holds the coordinates that the candidate's units are in.
inline AutoModel model_of(const Sample& sample, Candidate chosen, Run& run) {
    if (chosen.radii.empty()) {
        // From the smeared rows, or a row would be a stray for differing at all from a tied
        // majority.
        const Labels nearest =
            nearest_units(chosen.units, sample.coordinates, points_of(sample.levels), run);
        chosen.radii =
            stray_radii(squared_unit_distances(chosen.units, sample.smeared, nearest, run), nearest,
                        sample.weights, chosen.clusters, run);
        // Rounding alone must make no stray of a row in a group without spread.
        for (double& radius : chosen.radii) radius += 1e-9;
    }
    return {sample.projection, std::move(chosen.units), std::move(chosen.unit_labels),
            std::move(chosen.radii)};
}

/// Handles one allowed cluster, and groups without spread. Independent categories also make
/// repeated rows, so many of those are left to the contest.
inline std::optional<Verdict> trivial_verdict(const Contest& contest, const Sketch& sketch) {
    const Matrix<double> repeated = repeated_rows(sketch.summary.points(), contest.most);
    if (repeated.size() == 0 && contest.most > 1) return {};
    if (contest.options.levels.cols > 0 && !contest.given() && repeated.rows() > 8) return {};
    Candidate only =
        repeated.size() > 0
            ? settled(contest.sample,
                      sketch.projection(points_of(repeated), contest.run).coordinates, contest.run)
            : one_cluster(contest.sample, contest.run);
    const bool separated = only.clusters > 1;
    only.score = separated ? static_cast<double>(only.clusters) : 0;
    return Verdict{.candidates = {std::move(only)}, .separated = separated};
}

inline Verdict decide(const Contest& contest, const Sketch& sketch) {
    if (std::optional<Verdict> trivial = trivial_verdict(contest, sketch))
        return std::move(*trivial);
    Verdict verdict = contest.sample.has_categories() ? decide_by_information(contest)
                                                      : decide_by_valleys(contest, sketch);
    if (contest.given()) return verdict;
    verdict.k_scores.try_emplace(1, 0);
    if (verdict.candidates.front().clusters == 1) return verdict;
    verdict.candidates.push_back(one_cluster(contest.sample, contest.run));
    const AutoOptions& options = contest.options;
    if (!verdict.separated &&
        (options.levels.cols > 0 ? !options.related
                                 : is_one_cloud(sketch, Random(options.seed), contest.run)))
        verdict.prefer_last();
    verdict.at_bound = verdict.candidates.front().clusters == contest.most &&
                       (verdict.at_bound || contest.most > 2);
    return verdict;
}

inline AutoResult choose_model(const Sketch& sketch, const AutoOptions& options, Run& run) {
    const Random streams(options.seed);
    const bool by_levels = options.levels.cols > 0 && options.method != AutoMethod::ensemble;
    Sample sample = by_levels ? sample_with_categories(sketch, options.levels, options.numbers,
                                                       streams.stream(3), run)
                              : sample_of(sketch);
    Verdict verdict = decide({sample, options, run}, sketch);
    run.report(0.8);
    Candidate& chosen = verdict.candidates.front();
    sort_clusters(chosen, sample.points());
    AutoResult result{{}, chosen.clusters};
    for (const Candidate& candidate : verdict.candidates)
        result.candidates.push_back({candidate.method, candidate.clusters, candidate.score});
    result.stability = stability_of(sample, chosen, streams.stream(1), run);
    result.k_scores = std::move(verdict.k_scores);
    result.k_scores.try_emplace(chosen.clusters, chosen.score);
    result.separated = verdict.separated;
    result.at_bound = verdict.at_bound;

    // Round clusters live among the indicators too.
    if (by_levels && chosen.method == AutoMethod::kmeans) sample = sample_of(sketch);
    result.model = model_of(sample, std::move(chosen), run);
    if (!sample.has_categories()) {
        result.model.residual_radius =
            1e-6 +
            2 * stray_radii(sketch.squared_residuals, Labels(sample.rows()), sample.weights, 1, run)
                    .front();
    }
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
    const Index usual_rows = options.levels.cols > 0 ? 4096 : points.cols <= 8 ? 16384 : 8192;
    const SketchOptions settings{
        .rows = std::max(usual_rows, 32 * std::max(options.clusters, options.max_clusters)),
        .cols = 32,
        .least_rows = options.clusters,
        .steps = options.steps};
    Random random = Random(options.seed).stream(0);
    AutoResult result =
        automatic::choose_model(make_sketch(points, settings, random, run), options, run);
    static_cast<Placement&>(result) = place_rows(points, options.levels, result.model, run);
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
                     const Control& control = {}, const Levels& levels = {}) {
    const AutoOptions options{.control = control};
    return run_checked(points, options, [&](const auto& rows, Run& run) {
        return place_rows(rows, levels, model, run);
    });
}

}  // namespace covey
