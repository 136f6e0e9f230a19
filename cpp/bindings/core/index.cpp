#include <covey/index/scores.hpp>

#include "binding.hpp"

namespace covey::bindings {
namespace {

template <class Result>
py::cpp_function on_distances(Result (*index)(const Clustering&, Run&)) {
    return [index](const Dissimilarity& distances, const Array<Label>& labels,
                   const OptionalWeights& weights, const Indices& medoids, bool swarm_variant,
                   int power, const Control& control) {
        const Clustering clustering{distances, span_of(labels), weights_of(weights),
                                    medoids,   swarm_variant,   power};
        Run run(control);
        Result result = without_gil([&] { return index(clustering, run); });
        if constexpr (std::is_same_v<Result, Silhouettes>) {
            return to_numpy(std::move(result.widths));
        } else {
            return result;
        }
    };
}

template <class Entry>
double on_means(const py::array& rows, const Array<Label>& labels, const OptionalWeights& weights,
                int power, const Control& control) {
    Run run(control);
    return with_matrix(rows, [&](const auto& view) {
        const Input input(view, weights_of(weights));
        return without_gil(
            [&] { return Entry::of_means(input.points(), span_of(labels), power, run); });
    });
}

template <class... Option>
py::cpp_function on_labels(double (*index)(LabelSpan, LabelSpan, Weights, Option...)) {
    return [index](const Array<Label>& truth, const Array<Label>& labels,
                   const OptionalWeights& weights, Option... option) {
        return without_gil(
            [&] { return index(span_of(truth), span_of(labels), weights_of(weights), option...); });
    };
}

const Section index_section([](py::module_& module) {
    py::enum_<Average>(module, "Average", py::module_local())
        .value("arithmetic", Average::arithmetic)
        .value("geometric", Average::geometric)
        .value("min", Average::min)
        .value("max", Average::max);
    const py::dict internal;
    const py::dict of_means;
    const py::dict external;
    for_each_listed<InternalIndices>([&]<class Item>(Item) {
        using Entry = typename Item::type;
        internal[Entry::name] = on_distances(&Entry::score);
        if constexpr (HasMeans<Entry>) of_means[Entry::name] = py::cpp_function(&on_means<Entry>);
    });
    for_each_listed<ExternalIndices>(
        [&]<class Item>(Item) { external[Item::type::name] = on_labels(Item::type::score); });
    module.attr("internal_indices") = internal;
    module.attr("indices_of_means") = of_means;
    module.attr("external_indices") = external;
    module.attr("silhouette_widths") = on_distances(&silhouettes);
});

}  // namespace
}  // namespace covey::bindings
