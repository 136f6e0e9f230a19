#include <covey/methods/tabu.hpp>

#include "centers.hpp"

namespace covey::bindings {
namespace {

py::dict fit_tabu(const py::array& rows, const OptionalWeights& weights, Index clusters,
                  bool guided, Index iterations, double effort, Index trials, Index patience,
                  Index elite_size, Index tabu_size, bool single_row_moves, bool summarize,
                  std::uint64_t seed, const Control& control) {
    const TabuOptions options{.clusters = clusters,
                              .moves = guided ? TabuMoves::guided : TabuMoves::cells,
                              .iterations = iterations,
                              .effort = effort,
                              .trials = trials,
                              .patience = patience,
                              .elite_size = elite_size,
                              .tabu_size = tabu_size,
                              .single_row_moves = single_row_moves,
                              .summarize = summarize,
                              .seed = seed};
    TabuResult result = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        return tabu_kmeans(points, options, run);
    });
    py::dict found = to_dict(result);
    found["history"] = to_numpy(std::move(result.history));
    return found;
}

const Section tabu_section([](py::module_& module) {
    module.def("tabu_kmeans", &fit_tabu, "rows"_a, "weights"_a, "clusters"_a, "guided"_a,
               "iterations"_a, "effort"_a, "trials"_a, "patience"_a, "elite_size"_a, "tabu_size"_a,
               "single_row_moves"_a, "summarize"_a, "seed"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
