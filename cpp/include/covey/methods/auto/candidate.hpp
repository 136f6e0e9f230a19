// A proposed clustering of a sketch, and the three ways of making one.
#pragma once

#include <optional>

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
    /// Of the sketch's rows. No cluster is empty.
    Labels labels;
    /// Set by the ensemble, which has its own idea of background noise.
    std::vector<double> radii = {};
    std::map<Index, double> k_scores = {};
    /// Of Gaussians: the map that makes them round on average, and whether they explain the rows
    /// better than round clusters by the Bayesian information criterion.
    Matrix<double> whitener = {};
    bool beats_round = false;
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

/// The mean log density of a row under equal balls around the centres, as `Mixture` counts it.
inline double round_likelihood(const Points<double>& points, const Candidate& round,
                               const Matrix<double>& floor, Run& run) {
    const double total = points.total_weight();
    const auto cols = static_cast<double>(points.cols);
    const double error = sum_of_squares(points, round.units.means, round.labels, run) / total;
    const double variance = (error + floor.trace()) / cols;
    double likelihood = -(cols * std::log(variance) + error / variance) / 2;
    for (const double weight : cluster_sums(points, round.labels, round.clusters, run).weights) {
        likelihood += weight / total * std::log(weight / total);
    }
    return likelihood;
}

/// Lets each round cluster take its own size and covariance. Gives nothing if one of them fades.
inline std::optional<Candidate> gaussian_candidate(const Matrix<double>& coordinates,
                                                   Weights weights, const Candidate& round,
                                                   const Matrix<double>& floor, Run& run) {
    const Points<double> points = points_of(coordinates, weights);
    Mixture mixture(points, round.labels, round.clusters, floor);
    mixture.fit(run);
    Labels labels = most_likely(mixture.model, coordinates, run);
    Mask used(round.clusters);
    for (const Label label : labels) used[label] = 1;
    if (std::ranges::count(used, 0) > 0 || !std::isfinite(mixture.likelihood)) return {};

    const auto rows = static_cast<double>(points.rows);
    const auto covariances =
        static_cast<double>(round.clusters * points.cols * (points.cols + 1)) / 2;
    const double gain = mixture.likelihood - round_likelihood(points, round, floor, run);
    return Candidate{.method = AutoMethod::gaussian,
                     .clusters = round.clusters,
                     .units = std::move(mixture.model),
                     .unit_labels = round.unit_labels,
                     .labels = std::move(labels),
                     .whitener = std::move(mixture.pooled_whitener),
                     .beats_round = gain * rows > covariances * std::log(rows) / 2};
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

/// `graph` was built from the `smeared` form of `points`.
inline Candidate shape_candidate(const Points<double>& points, const Points<double>& smeared,
                                 const ensemble::DensityGraph& graph, Index clusters, Run& run) {
    return candidate_of_nodes(ensemble::cut_at_valleys(smeared, graph, clusters, run), points, run);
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
    shapes = candidate_of_nodes(std::move(rest), points, run);
}

}  // namespace covey::automatic
