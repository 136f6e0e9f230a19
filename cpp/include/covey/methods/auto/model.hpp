// What automatic clustering leaves behind, and how it labels rows.
#pragma once

#include <covey/kmeans/sketch.hpp>
#include <covey/methods/auto/gaussians.hpp>

namespace covey {

enum class AutoMethod : std::uint8_t { any, kmeans, gaussian, ensemble };

/// A row goes to a unit, the nearest node or the most likely Gaussian, and takes that unit's label.
struct AutoModel {
    Projection projection;
    /// In the projection's coordinates, as is all below.
    Gaussians units;
    Labels unit_labels;
    /// A row farther than this from its unit is an outlier; a Gaussian measures in its deviations.
    std::vector<double> radii;
    /// So is a row farther than this from the span of the projection's axes.
    double residual_radius = infinity;
};

struct Placement {
    Labels labels;
    Mask outliers;
};

namespace automatic {

inline Labels nearest_units(const Gaussians& units, const Matrix<double>& coordinates,
                            const Levels& levels, Run& run) {
    return units.round() ? nearest_centers(points_of(coordinates), units.means, run)
                         : most_likely(units, coordinates, levels, run);
}

inline std::vector<double> squared_unit_distances(const Gaussians& units,
                                                  const Matrix<double>& coordinates,
                                                  const Labels& nearest, Run& run) {
    if (units.round()) return squared_errors(points_of(coordinates), units.means, nearest, run);
    const Index cols = coordinates.cols();
    std::vector<double> squares(coordinates.rows());
    Eigen::RowVectorXd offset;
    for (Index i = 0; i < coordinates.rows(); ++i) {
        offset = coordinates.row(i) - units.means.row(nearest[i]);
        for (Index r = 0; r < cols; ++r) {
            const double whitened =
                units.whiteners.row(nearest[i] * cols + r).head(r + 1).dot(offset.head(r + 1));
            squares[i] += whitened * whitened;
        }
    }
    return squares;
}

}  // namespace automatic

/// `levels` are as in `AutoOptions`, and needed only if the fit had them.
template <class T>
Placement place_rows(const Points<T>& points, const Levels& levels, const AutoModel& model,
                     Run& run, bool find_outliers = true) {
    require(points.cols == model.projection.mean.size(),
            "the rows must be as wide as those of the fit");
    const Index level_rows = model.units.level_logs.rows();
    require(level_rows == 0 ||
                (levels.rows == points.rows && levels.cols > 0 && level_rows % levels.cols == 0),
            "the levels must be like those of the fit");
    Placement placement{large_vector<Label>(points.rows), Mask(find_outliers ? points.rows : 0)};
    run.for_blocks(
        points.rows, std::max<Index>(512, rows_per_task(8 * points.cols)),
        [&](Index begin, Index end, int) {
            const Projected projected =
                model.projection(Points<T>{points.row(begin), end - begin, points.cols}, run);
            const Levels own =
                level_rows > 0 ? Levels{levels.row(begin), end - begin, levels.cols} : Levels{};
            const Labels nearest =
                automatic::nearest_units(model.units, projected.coordinates, own, run);
            for (Index i = 0; i < end - begin; ++i)
                placement.labels[begin + i] = model.unit_labels[nearest[i]];
            if (!find_outliers) return;
            const auto squares =
                automatic::squared_unit_distances(model.units, projected.coordinates, nearest, run);
            for (Index i = 0; i < end - begin; ++i) {
                const bool inside =
                    std::sqrt(squares[i]) <= model.radii[nearest[i]] &&
                    std::sqrt(projected.squared_residuals[i]) <= model.residual_radius;
                placement.outliers[begin + i] = static_cast<std::uint8_t>(!inside);
            }
        });
    return placement;
}

}  // namespace covey
