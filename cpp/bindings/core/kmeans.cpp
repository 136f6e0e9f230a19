#include <covey/distance/center_distances.hpp>
#include <covey/kmeans/kmeans.hpp>

#include "centers.hpp"

namespace covey::bindings {
namespace {

py::dict fit_kmeans(const py::array& rows, const OptionalWeights& weights, Index clusters,
                    bool random_rows, const std::optional<Array<double>>& initial_centers,
                    int starts, int max_iterations, double tolerance, bool exclude_outliers,
                    std::uint64_t seed, const Control& control) {
    const KMeansOptions options{.clusters = clusters,
                                .seeding = random_rows ? Seeding::random_rows : Seeding::plus_plus,
                                .initial_centers = initial_centers
                                                       ? Matrix<double>(view_of(*initial_centers))
                                                       : Matrix<double>(),
                                .starts = starts,
                                .max_iterations = max_iterations,
                                .tolerance = tolerance,
                                .exclude_outliers = exclude_outliers,
                                .seed = seed};
    KMeansResult result = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        return kmeans(points, options, run);
    });
    return to_dict(result);
}

py::array label_rows(const py::array& rows, const Array<double>& centers, const Control& control) {
    const Matrix<double> copy = view_of(centers);
    return to_numpy(run_on_rows(rows, {}, control, [&](const auto& points, Run& run) {
        return nearest_centers(points, copy, run);
    }));
}

/// Labels, and each row's squared distance to its centre.
py::tuple measure_rows(const py::array& rows, const Array<double>& centers,
                       const Control& control) {
    const Matrix<double> copy = view_of(centers);
    Labels labels;
    auto errors = run_on_rows(rows, {}, control, [&](const auto& points, Run& run) {
        labels = nearest_centers(points, copy, run);
        return squared_errors(points, copy, labels, run);
    });
    return py::make_tuple(to_numpy(std::move(labels)), to_numpy(std::move(errors)));
}

py::array distances_to_centers(const py::array& rows, const Array<double>& centers,
                               const Control& control) {
    const Matrix<double> copy = view_of(centers);
    return with_matrix(rows, [&]<class T>(const MatrixView<T>& view) -> py::array {
        // NumPy allocates, because it asks for huge pages.
        Array<T> distances({view.rows(), copy.rows()});
        T* const out = distances.mutable_data();
        without_gil([&] {
            Run run(control);
            center_distances(Input(view).points(), copy, out, run);
        });
        return distances;
    });
}

py::dict summarize_rows(const py::array& rows, const OptionalWeights& weights, Index size,
                        std::uint64_t seed, const Control& control) {
    require(size > 0, "a summary needs at least one row");
    Summary summary = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        Random random(seed);
        return summarize(points, size, random, run);
    });
    summary.weights.resize(summary.source.size(), 1.0);
    return py::dict("rows"_a = to_numpy(std::move(summary.rows)),
                    "weights"_a = to_numpy(std::move(summary.weights)),
                    "source"_a = to_numpy(std::move(summary.source)));
}

/// One Lloyd pass: each cluster's weight and weighted sum of (row - centre), and the inertia.
py::dict sum_clusters(const py::array& rows, const OptionalWeights& weights,
                      const Array<double>& centers, const Control& control) {
    const Matrix<double> copy = view_of(centers);
    double inertia = 0;
    ClusterSums sums = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        const Assignment assignment = assign(points, copy, run);
        inertia = assignment.inertia;
        return cluster_sums(points, assignment.labels, copy.rows(), run);
    });
    for (Index j = 0; j < copy.rows(); ++j) {
        for (Index c = 0; c < copy.cols(); ++c)
            sums.sums(j, c) += sums.weights[j] * (sums.origin[c] - copy(j, c));
    }
    return py::dict("shifts"_a = to_numpy(std::move(sums.sums)),
                    "weights"_a = to_numpy(std::move(sums.weights)), "inertia"_a = inertia);
}

const Section kmeans_section([](py::module_& module) {
    module.def("kmeans", &fit_kmeans, "rows"_a, "weights"_a, "clusters"_a, "random_rows"_a,
               "initial_centers"_a, "starts"_a, "max_iterations"_a, "tolerance"_a,
               "exclude_outliers"_a, "seed"_a, "control"_a);
    module.def("nearest_centers", &label_rows, "rows"_a, "centers"_a, "control"_a);
    module.def("nearest_errors", &measure_rows, "rows"_a, "centers"_a, "control"_a);
    module.def("center_distances", &distances_to_centers, "rows"_a, "centers"_a, "control"_a);
    module.def("summarize", &summarize_rows, "rows"_a, "weights"_a, "size"_a, "seed"_a,
               "control"_a);
    module.def("cluster_sums", &sum_clusters, "rows"_a, "weights"_a, "centers"_a, "control"_a);
});

}  // namespace
}  // namespace covey::bindings
