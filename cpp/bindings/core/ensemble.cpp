#include <covey/methods/ensemble/ensemble.hpp>

#include "centers.hpp"

namespace covey::bindings {
namespace {

py::dict fit_ensemble(const py::array& rows, const OptionalWeights& weights, Index clusters,
                      double radius, bool nine_point, double merge_threshold, bool scale,
                      Index sample_size, std::uint64_t seed, const Control& control) {
    const EnsembleOptions options{
        .clusters = clusters,
        .radius = radius,
        .similarity = nine_point ? Similarity::nine_point : Similarity::midpoint,
        .merge_threshold = merge_threshold,
        .scale = scale,
        .sample_size = sample_size,
        .seed = seed};
    EnsembleResult result = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        return ensemble_kmeans(points, options, run);
    });
    Labels ends;
    std::vector<double> edge_weights;
    for (const auto& [a, b, weight] : result.edges) {
        ends.insert(ends.end(), {a, b});
        edge_weights.push_back(weight);
    }
    return py::dict("clusters"_a = result.clusters, "labels"_a = to_numpy(std::move(result.labels)),
                    "outliers"_a = mask_to_numpy(std::move(result.outliers)),
                    "nodes"_a = to_numpy(std::move(result.nodes)),
                    "node_labels"_a = to_numpy(std::move(result.node_labels)),
                    "node_radii"_a = to_numpy(std::move(result.node_radii)),
                    "edge_ends"_a = to_numpy(std::move(ends)),
                    "edge_weights"_a = to_numpy(std::move(edge_weights)),
                    "offset"_a = to_numpy(std::move(result.offset)),
                    "factor"_a = to_numpy(std::move(result.factor)),
                    "k_scores"_a = result.k_scores);
}

const Section ensemble_section([](py::module_& module) {
    module.def("ensemble_kmeans", &fit_ensemble, "rows"_a, "weights"_a, "clusters"_a, "radius"_a,
               "nine_point"_a, "merge_threshold"_a, "scale"_a, "sample_size"_a, "seed"_a,
               "control"_a);
});

}  // namespace
}  // namespace covey::bindings
