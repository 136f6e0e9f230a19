#include <covey/methods/symbiotic.hpp>

#include "centers.hpp"

namespace covey::bindings {
namespace {

py::dict fit_symbiotic(const py::array& rows, const OptionalWeights& weights, Index clusters,
                       Index max_clusters, std::uint8_t variant, std::uint8_t index,
                       Index organisms, Index iterations, Index patience, std::uint64_t seed,
                       const Control& control) {
    const SymbioticOptions options{.clusters = clusters,
                                   .max_clusters = max_clusters,
                                   .variant = static_cast<SymbioticVariant>(variant),
                                   .index = static_cast<SymbioticIndex>(index),
                                   .organisms = organisms,
                                   .iterations = iterations,
                                   .patience = patience,
                                   .seed = seed};
    SymbioticResult result = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        return symbiotic_kmeans(points, options, run);
    });
    py::dict found = to_dict(result);
    found["objective"] = result.objective;
    found["history"] = to_numpy(std::move(result.history));
    found["k_scores"] = result.k_scores;
    found["at_bound"] = result.at_bound;
    return found;
}

const Section symbiotic_section([](py::module_& module) {
    module.def("symbiotic_kmeans", &fit_symbiotic, "rows"_a, "weights"_a, "clusters"_a,
               "max_clusters"_a, "variant"_a, "index"_a, "organisms"_a, "iterations"_a,
               "patience"_a, "seed"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
