// A proposed clustering of a sample, and the three ways of making one.
#pragma once

#include <optional>

#include <covey/kmeans/merge.hpp>
#include <covey/kmeans/result.hpp>
#include <covey/methods/auto/mixture.hpp>
#include <covey/methods/auto/model.hpp>
#include <covey/methods/ensemble/ensemble.hpp>

namespace covey::automatic {

struct Candidate {
    AutoMethod method = AutoMethod::kmeans;
    Index clusters = 0;
    Gaussians units;
    Labels unit_labels = {};
    /// Of the sample's rows. No cluster is empty.
    Labels labels;
    /// Set by the ensemble, which has its own idea of background noise.
    std::vector<double> radii = {};
    std::map<Index, double> k_scores = {};
    /// Of Gaussians: the map that makes them round on average, the mean log density of a row, and
    /// whether they grew from k-means in whitened coordinates.
    Matrix<double> whitener = {};
    double likelihood = 0;
    bool whitened_start = false;
    double score = 0;
};

inline Labels numbers_below(Index count) {
    Labels numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

inline Candidate round_candidate(KMeansResult found) {
    const Index clusters = found.centers.rows();
    return {.clusters = clusters,
            .units = {.means = std::move(found.centers)},
            .unit_labels = numbers_below(clusters),
            .labels = std::move(found.labels)};
}

/// Lloyd's iterations from `centers`.
inline Candidate settled(const Sample& sample, Matrix<double> centers, Run& run) {
    return round_candidate(
        polish(sample.all_columns(), std::move(centers), {.max_iterations = 30}, run));
}

inline Candidate one_cluster(const Sample& sample, Run& run) {
    return settled(sample, Matrix<double>::Zero(1, sample.all_columns().cols), run);
}

/// Labels the sample by a fitted mixture. Gives nothing if one of the clusters has faded.
inline std::optional<Candidate> gaussian_candidate(const Sample& sample, const Mixture& mixture,
                                                   Run& run) {
    if (!std::isfinite(mixture.likelihood)) return {};
    const Index clusters = mixture.model.clusters();
    Labels labels = most_likely(mixture.model, sample.coordinates, points_of(sample.levels), run);
    Mask used(clusters);
    for (const Label label : labels) used[label] = 1;
    if (std::ranges::count(used, 0) > 0) return {};
    return Candidate{.method = AutoMethod::gaussian,
                     .clusters = clusters,
                     .units = mixture.model,
                     .unit_labels = numbers_below(clusters),
                     .labels = std::move(labels),
                     .whitener = mixture.pooled_whitener(),
                     .likelihood = mixture.likelihood};
}

/// Lets each cluster take its own size and covariance.
inline std::optional<Candidate> refined(const Sample& sample, const Labels& labels, Index clusters,
                                        Run& run) {
    Mixture mixture(sample, labels, clusters);
    mixture.fit(Mixture::settled, run);
    return gaussian_candidate(sample, mixture, run);
}

/// Removes the `unwanted` Gaussians of a candidate without categories.
inline void dissolve_gaussians(Candidate& candidate, const Mask& unwanted, const Sample& sample,
                               Run& run) {
    const Gaussians& all = candidate.units;
    const Index cols = all.means.cols();
    Gaussians rest{.means = without_centers(all.means, unwanted)};
    rest.whiteners.resize(rest.clusters() * cols, cols);
    for (Index j = 0; j < all.clusters(); ++j) {
        if (unwanted[j] != 0) continue;
        rest.whiteners.middleRows(std::ssize(rest.log_peaks) * cols, cols) =
            all.whiteners.middleRows(j * cols, cols);
        rest.log_peaks.push_back(all.log_peaks[j]);
    }
    candidate.clusters = rest.clusters();
    candidate.unit_labels = numbers_below(rest.clusters());
    candidate.labels = most_likely(rest, sample.coordinates, {}, run);
    candidate.units = std::move(rest);
}

inline Candidate candidate_of_nodes(EnsembleResult found, const Points<double>& points, Run& run) {
    ensemble::label_rows(points, found, run);
    return {.method = AutoMethod::ensemble,
            .clusters = found.clusters,
            .units = {.means = std::move(found.nodes)},
            .unit_labels = std::move(found.node_labels),
            .labels = std::move(found.labels),
            .radii = std::move(found.node_radii),
            .k_scores = std::move(found.k_scores)};
}

/// `graph` was built from the smeared rows.
inline Candidate shape_candidate(const Sample& sample, const ensemble::DensityGraph& graph,
                                 Index clusters, Run& run) {
    return candidate_of_nodes(
        ensemble::cut_at_valleys(sample.smeared_points(), graph, clusters, run), sample.points(),
        run);
}

/// Removes the nodes of the `unwanted` clusters of an ensemble, whose rows go to the nearest left.
inline void dissolve(Candidate& shapes, const Mask& unwanted, const Points<double>& points,
                     Run& run) {
    if (std::ranges::count(unwanted, 1) == 0) return;
    EnsembleResult rest;
    rest.nodes = std::move(shapes.units.means);
    rest.node_radii = std::move(shapes.radii);
    for (const Label label : shapes.unit_labels)
        rest.node_labels.push_back(unwanted[label] != 0 ? -1 : label);
    rest.drop_unlabelled();
    rest.k_scores = std::move(shapes.k_scores);
    shapes = candidate_of_nodes(std::move(rest), points, run);
}

}  // namespace covey::automatic
