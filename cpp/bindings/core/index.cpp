#include <covey/index/adjusted_rand.hpp>
#include <covey/index/calinski_harabasz.hpp>
#include <covey/index/cluster_error.hpp>
#include <covey/index/cs.hpp>
#include <covey/index/davies_bouldin.hpp>
#include <covey/index/dunn.hpp>
#include <covey/index/f_measure.hpp>
#include <covey/index/mutual_info.hpp>
#include <covey/index/silhouette.hpp>

#include "binding.hpp"

namespace covey::bindings {
namespace {

/// A partition and the options of the indices that score it.
struct Scored {
    LabelSpan labels;
    Weights weights;
    IndexSpan medoids;
    int power;
    Run& run;
};

/// Defines `name(distances, labels, weights, medoids, power, control)`.
void define_on_distances(py::module_& module, const char* name,
                         double (*index)(const Dissimilarity&, const Scored&)) {
    module.def(name, [index](const Dissimilarity& distances, const Array<Label>& labels,
                             const OptionalWeights& weights, const Indices& medoids, int power,
                             const Control& control) {
        Run run(control);
        const Scored scored{span_of(labels), weights_of(weights), medoids, power, run};
        return without_gil([&] { return index(distances, scored); });
    });
}

/// Defines `name(rows, labels, weights, power, control)`.
template <class Score>
void define_on_points(py::module_& module, const char* name, Score index) {
    module.def(name, [index](const py::array& rows, const Array<Label>& labels,
                             const OptionalWeights& weights, int power, const Control& control) {
        Run run(control);
        const Scored scored{span_of(labels), weights_of(weights), {}, power, run};
        return with_matrix(rows, [&](const auto& view) {
            return without_gil([&] { return index(Input(view, scored.weights).points(), scored); });
        });
    });
}

/// Defines `name(truth, labels, weights, option)`.
void define_external(py::module_& module, const char* name,
                     double (*index)(LabelSpan, LabelSpan, Weights, double)) {
    module.def(name, [index](const Array<Label>& truth, const Array<Label>& labels,
                             const OptionalWeights& weights, double option) {
        const Weights row_weights = weights_of(weights);
        return without_gil(
            [&] { return index(span_of(truth), span_of(labels), row_weights, option); });
    });
}

py::tuple score_silhouettes(const Dissimilarity& distances, const Array<Label>& labels,
                            const OptionalWeights& weights, bool swarm, const Control& control) {
    Run run(control);
    Silhouettes result = without_gil([&] {
        return silhouettes(distances, span_of(labels), weights_of(weights),
                           swarm ? Silhouette::swarm : Silhouette::standard, run);
    });
    return py::make_tuple(result.score, to_numpy(std::move(result.widths)));
}

double cs_of_points(const Points<double>& points, const Scored& s) {
    return cs_score(points, s.labels, s.run);
}

double cs_of_points(const Points<float>& points, const Scored& s) {
    const Matrix<double> widened = points.matrix().cast<double>();
    return cs_of_points(points_of(widened, points.weights), s);
}

const Section index_section([](py::module_& module) {
    using Distances = const Dissimilarity&;
    module.def("silhouettes", &score_silhouettes);
    define_on_points(module, "davies_bouldin_of_means", [](const auto& points, const Scored& s) {
        return davies_bouldin_score(points, s.labels, s.power, s.run);
    });
    define_on_points(module, "calinski_harabasz_of_means", [](const auto& points, const Scored& s) {
        return calinski_harabasz_score(points, s.labels, s.run);
    });
    define_on_points(module, "cs_of_means",
                     [](const auto& points, const Scored& s) { return cs_of_points(points, s); });
    define_on_distances(module, "davies_bouldin", [](Distances distances, const Scored& s) {
        return davies_bouldin_score(distances, s.labels, s.weights, s.medoids, s.power, s.run);
    });
    define_on_distances(module, "calinski_harabasz", [](Distances distances, const Scored& s) {
        return calinski_harabasz_score(distances, s.labels, s.weights, s.run);
    });
    define_on_distances(module, "cs", [](Distances distances, const Scored& s) {
        return cs_score(distances, s.labels, s.weights, s.medoids, s.run);
    });
    define_on_distances(module, "dunn", [](Distances distances, const Scored& s) {
        return dunn_score(distances, s.labels, s.weights, s.run);
    });
    define_on_distances(module, "dunn_of_medoids", [](Distances distances, const Scored& s) {
        return dunn_score(distances, s.labels, s.weights, s.medoids, s.run);
    });
    define_external(module, "adjusted_rand", [](LabelSpan a, LabelSpan b, Weights weights, double) {
        return adjusted_rand_score(a, b, weights);
    });
    define_external(module, "normalized_mutual_info",
                    [](LabelSpan a, LabelSpan b, Weights weights, double average) {
                        return normalized_mutual_info_score(
                            a, b, weights, static_cast<Average>(static_cast<int>(average)));
                    });
    define_external(module, "f_measure", &f_measure);
    define_external(module, "cluster_error", [](LabelSpan a, LabelSpan b, Weights weights, double) {
        return cluster_error(a, b, weights);
    });
});

}  // namespace
}  // namespace covey::bindings
