#include <covey/methods/swarm_medoids.hpp>

#include "binding.hpp"

namespace covey::bindings {
namespace {

py::dict fit_medoids(const Dissimilarity& distances, Index clusters, Index max_clusters,
                     std::string algorithm, std::string fitness, Index population, Index iterations,
                     Index starts, bool polish, Index sample_size, std::uint64_t seed,
                     const OptionalWeights& weights, const Control& control) {
    const SwarmOptions options{clusters,
                               max_clusters,
                               std::move(algorithm),
                               std::move(fitness),
                               population,
                               iterations,
                               starts,
                               polish,
                               sample_size,
                               seed,
                               weights_of(weights),
                               control};
    SwarmResult result = without_gil([&] { return swarm_medoids(distances, options); });
    return py::dict(
        "medoids"_a = to_numpy(std::move(result.medoids)),
        "labels"_a = to_numpy(std::move(result.labels)),
        "outliers"_a = mask_to_numpy(std::move(result.outliers)),
        "radii"_a = to_numpy(result.fences.radii), "margins"_a = to_numpy(result.fences.margins),
        "deviation"_a = result.deviation, "objective"_a = result.objective,
        "history"_a = to_numpy(std::move(result.history)), "k_scores"_a = result.k_scores);
}

py::tuple label_by_medoids(const Dissimilarity& from_medoids, const Control& control) {
    medoids::Nearest<double> nearest = without_gil([&] {
        Run run(control);
        return medoids::nearest_medoids(from_medoids, run);
    });
    return py::make_tuple(to_numpy(std::move(nearest.labels)), to_numpy(std::move(nearest.near)));
}

py::array flag_by_medoids(const Dissimilarity& from_medoids, const Dissimilarity* within,
                          const std::vector<double>& radii, const std::vector<double>& margins,
                          const Control& control) {
    require(std::ssize(radii) == from_medoids.rows() && margins.size() == radii.size(),
            "each medoid needs its fences");
    return mask_to_numpy(without_gil([&] {
        Run run(control);
        return medoids::beyond_fences(medoids::nearest_medoids(from_medoids, run), {radii, margins},
                                      within, run);
    }));
}

template <class List>
py::list names_in(const List& list) {
    py::list names;
    for (const auto& item : list) names.append(item.name);
    return names;
}

const Section medoids_section([](py::module_& module) {
    module.attr("swarm_algorithms") = names_in(medoids::algorithms());
    module.attr("swarm_fitnesses") = names_in(medoids::fitnesses());
    module.def("swarm_medoids", &fit_medoids, "distances"_a, "clusters"_a, "max_clusters"_a,
               "algorithm"_a, "fitness"_a, "population"_a, "iterations"_a, "starts"_a, "polish"_a,
               "sample_size"_a, "seed"_a, "weights"_a, "control"_a);
    module.def("medoid_outliers", &flag_by_medoids, "from_medoids"_a, "within"_a, "radii"_a,
               "margins"_a, "control"_a);
    module.def("nearest_medoids", &label_by_medoids, "from_medoids"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
