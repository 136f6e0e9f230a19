// The rows on which candidates are proposed and judged.
#pragma once

#include <covey/kmeans/sketch.hpp>
#include <covey/methods/auto/gaussians.hpp>

namespace covey::automatic {

/// With enough rows every quirk is significant, so groups without a valley must show in this many.
inline constexpr Index evidence_rows = 2000;

struct Sample {
    /// The numbers as `projection` places them, and the same smeared over their steps.
    Matrix<double> coordinates;
    Matrix<double> smeared;
    std::vector<double> weights;
    /// The covariance of the error of rounding, which no cluster can go below.
    Matrix<double> rounding;
    Projection projection;
    /// Only for a table with categories: their levels, and numbers and indicators together.
    Matrix<std::int8_t> levels = {};
    Matrix<double> with_indicators = {};

    [[nodiscard]] Index rows() const { return coordinates.rows(); }
    [[nodiscard]] bool has_categories() const { return levels.cols() > 0; }
    [[nodiscard]] Points<double> points() const { return points_of(coordinates, weights); }
    [[nodiscard]] Points<double> smeared_points() const { return points_of(smeared, weights); }
    /// Where k-means looks.
    [[nodiscard]] Points<double> all_columns() const {
        return has_categories() ? points_of(with_indicators, weights) : points();
    }

    /// A random part of at most `size` rows, and their places.
    [[nodiscard]] std::pair<Sample, std::vector<Index>> part(Index size, Random random) const {
        std::vector<Index> places = random.distinct(std::min(size, rows()), rows());
        std::ranges::sort(places);
        Sample part{
            copy_rows(points(), places), copy_rows(smeared_points(), places), {}, rounding, {}};
        if (!weights.empty()) {
            for (const Index i : places) part.weights.push_back(weights[i]);
        }
        if (has_categories()) {
            part.levels = levels(places, Eigen::all);
            part.with_indicators = copy_rows(all_columns(), places);
        }
        return {std::move(part), std::move(places)};
    }
};

inline Sample sample_of(const Sketch& sketch) {
    return {sketch.coordinates, sketch.smeared, sketch.summary.weights, sketch.rounding_covariance,
            sketch.projection};
}

/// The table's first `numbers` columns are numbers, and the others the indicators of `levels`.
inline Sample sample_with_categories(const Sketch& sketch, const Levels& levels, Index numbers,
                                     Random random, Run& run) {
    const Summary& summary = sketch.summary;
    Sample sample{.coordinates = Matrix<double>::Zero(summary.rows.rows(), 1),
                  .smeared = Matrix<double>::Zero(summary.rows.rows(), 1),
                  .weights = summary.weights,
                  .rounding = Matrix<double>::Ones(1, 1),
                  .projection = sketch.projection,
                  .levels = levels.matrix()(summary.source, Eigen::all),
                  .with_indicators = sketch.coordinates};
    // Without numbers, one constant coordinate spares all that follows a special case.
    Matrix<double> axes(1, 0);
    if (numbers > 0) {
        const auto placed = [&](const Matrix<double>& rows) -> Matrix<double> {
            return (rows.rowwise() - sketch.projection.mean.head(numbers)) *
                   sketch.projection.scale;
        };
        const Matrix<double> rows = summary.rows.leftCols(numbers);
        const Eigen::RowVectorXd steps = sketch.steps.head(numbers);
        const Index most = sketch.coordinates.cols();
        axes = numbers > most ? principal_axes(placed(rows), summary.weights, most, random, run)
                              : Matrix<double>::Identity(numbers, numbers);
        sample.coordinates = project(placed(rows), axes, run);
        sample.smeared = project(placed(smear(rows, steps, random, run)), axes, run);
        const Matrix<double> deviations =
            axes.array().rowwise() * steps.array() * (sketch.projection.scale / std::sqrt(12.0));
        sample.rounding = project(deviations, deviations, run);
    }
    sample.projection.axes = Matrix<double>::Zero(axes.rows(), summary.rows.cols());
    sample.projection.axes.leftCols(numbers) = axes;
    return sample;
}

}  // namespace covey::automatic
