// What the bindings of the centre-based methods share.
#pragma once

#include <covey/kmeans/result.hpp>

#include "binding.hpp"

namespace covey::bindings {

/// Calls `method(points, run)` without the GIL. Python has checked that the rows are finite.
template <class Method>
auto run_on_rows(const py::array& rows, const OptionalWeights& weights, const Control& control,
                 Method method) {
    return with_matrix(rows, [&](const auto& view) {
        return without_gil([&] {
            Run run(control);
            return method(Input(view, weights_of(weights)).points(), run);
        });
    });
}

inline py::dict to_dict(KMeansResult& result) {
    return py::dict("centers"_a = to_numpy(std::move(result.centers)),
                    "labels"_a = to_numpy(std::move(result.labels)), "inertia"_a = result.inertia,
                    "iterations"_a = result.iterations,
                    "outliers"_a = mask_to_numpy(std::move(result.outliers.mask)),
                    "radii"_a = to_numpy(std::move(result.outliers.radii)));
}

}  // namespace covey::bindings
