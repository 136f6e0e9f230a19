#include <covey/methods/auto_cluster.hpp>

#include "centers.hpp"

namespace covey::bindings {
namespace {

py::dict auto_model_to_dict(AutoModel& model) {
    return py::dict(
        "mean"_a = to_numpy(Matrix<double>(model.projection.mean)),
        "scale"_a = model.projection.scale, "axes"_a = to_numpy(std::move(model.projection.axes)),
        "means"_a = to_numpy(std::move(model.units.means)),
        "whiteners"_a = to_numpy(std::move(model.units.whiteners)),
        "log_peaks"_a = to_numpy(std::move(model.units.log_peaks)),
        "level_logs"_a = to_numpy(std::move(model.units.level_logs)),
        "unit_labels"_a = to_numpy(std::move(model.unit_labels)),
        "radii"_a = to_numpy(std::move(model.radii)), "residual_radius"_a = model.residual_radius);
}

/// The arrays may come from a file, so their shapes are checked.
AutoModel auto_model_from_dict(const py::dict& parts) {
    const auto matrix = [&](const char* name) {
        return Matrix<double>(view_of(parts[name].cast<Array<double>>()));
    };
    const Matrix<double> mean = matrix("mean");
    require(mean.rows() == 1, "the model is damaged");
    AutoModel model{
        {mean, parts["scale"].cast<double>(), matrix("axes")},
        {matrix("means"), matrix("whiteners"), parts["log_peaks"].cast<std::vector<double>>()},
        {},
        {},
        parts["residual_radius"].cast<double>()};
    // Models of release 0.1.0 have none.
    if (parts.contains("level_logs")) model.units.level_logs = matrix("level_logs");
    const auto labels = parts["unit_labels"].cast<Array<Label>>();
    const auto radii = parts["radii"].cast<Array<double>>();
    model.unit_labels.assign(labels.data(), labels.data() + labels.size());
    model.radii.assign(radii.data(), radii.data() + radii.size());

    const Matrix<double>& axes = model.projection.axes;
    const Index units = model.units.clusters();
    const Index cols = model.units.means.cols();
    const bool projection_fits =
        axes.size() == 0 ? cols == mean.cols() : axes.rows() == cols && axes.cols() == mean.cols();
    const bool units_fit = model.units.round() || (std::ssize(model.units.log_peaks) == units &&
                                                   model.units.whiteners.rows() == units * cols &&
                                                   model.units.whiteners.cols() == cols);
    const Matrix<double>& logs = model.units.level_logs;
    const bool levels_fit = logs.cols() == (logs.rows() > 0 ? units : 0);
    require(levels_fit && units > 0 && cols > 0 && labels.size() == units &&
                radii.size() == units && projection_fits && units_fit,
            "the model is damaged");
    return model;
}

Levels levels_of(const Array<std::int8_t>& levels) {
    const auto codes = view_of(levels);
    return {codes.data(), codes.rows(), codes.cols()};
}

py::dict fit_auto(const py::array& rows, const OptionalWeights& weights, Index clusters,
                  Index max_clusters, std::uint8_t method, const Array<double>& steps,
                  const Array<std::int8_t>& levels, Index numbers, bool related, std::uint64_t seed,
                  const Control& control) {
    const AutoOptions options{.clusters = clusters,
                              .max_clusters = max_clusters,
                              .method = static_cast<AutoMethod>(method),
                              .steps = span_of(steps),
                              .levels = levels_of(levels),
                              .numbers = numbers,
                              .related = related,
                              .seed = seed};
    AutoResult result = run_on_rows(rows, weights, control, [&](const auto& points, Run& run) {
        return auto_cluster(points, options, run);
    });
    py::list candidates;
    for (const AutoScore& found : result.candidates)
        candidates.append(
            py::make_tuple(static_cast<int>(found.method), found.clusters, found.score));
    return py::dict("labels"_a = to_numpy(std::move(result.labels)),
                    "outliers"_a = mask_to_numpy(std::move(result.outliers)),
                    "model"_a = auto_model_to_dict(result.model), "candidates"_a = candidates,
                    "k_scores"_a = result.k_scores,
                    "stability"_a = to_numpy(std::move(result.stability)),
                    "separated"_a = result.separated, "at_bound"_a = result.at_bound);
}

py::tuple place_by_auto_model(const py::array& rows, const Array<std::int8_t>& levels,
                              const py::dict& parts, bool outliers, const Control& control) {
    const AutoModel model = auto_model_from_dict(parts);
    const Levels codes = levels_of(levels);
    Placement placed = run_on_rows(rows, {}, control, [&](const auto& points, Run& run) {
        return place_rows(points, codes, model, run, outliers);
    });
    return py::make_tuple(to_numpy(std::move(placed.labels)),
                          mask_to_numpy(std::move(placed.outliers)));
}

const Section auto_section([](py::module_& module) {
    module.def("auto_cluster", &fit_auto, "rows"_a, "weights"_a, "clusters"_a, "max_clusters"_a,
               "method"_a, "steps"_a, "levels"_a, "numbers"_a, "related"_a, "seed"_a, "control"_a);
    module.def("place_rows", &place_by_auto_model, "rows"_a, "levels"_a, "model"_a, "outliers"_a,
               "control"_a);
});

}  // namespace
}  // namespace covey::bindings
