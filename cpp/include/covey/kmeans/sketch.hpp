// The small, clean stand-in for a table on which the number of clusters is sought.
#pragma once

#include <covey/kmeans/axes.hpp>
#include <covey/kmeans/strays.hpp>
#include <covey/kmeans/summary.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey {

struct SketchOptions {
    Index rows = 8192;
    /// Wider tables are projected on this many principal axes.
    Index cols = 48;
    /// Strays stay if fewer rows than this would be left.
    Index least_rows = 1;
    /// The step between each column's possible values; if empty, read from the rows.
    std::span<const double> steps = {};
};

struct Sketch {
    /// The sampled rows that are no strays, as they are in the table.
    Summary summary;
    Projection projection;
    /// The same rows in the projection, and their squared distances from it.
    Matrix<double> coordinates;
    std::vector<double> squared_residuals;
    /// The coordinates with each column smeared over its step, so that the gaps between the values
    /// that rounding or categories allow do not pass for gaps between groups.
    Matrix<double> smeared;
    /// The covariance of the error of rounding to those steps.
    Matrix<double> rounding_covariance;
    Eigen::RowVectorXd steps;

    [[nodiscard]] Points<double> points() const { return points_of(coordinates, summary.weights); }
    [[nodiscard]] Points<double> smeared_points() const {
        return points_of(smeared, summary.weights);
    }
};

inline void remove_strays(Summary& summary, Index least_rows, Run& run) {
    const Mask strays = find_strays(summary.points(), run);
    const Index left = std::ranges::count(strays, 0);
    if (left == std::ssize(strays) || left < least_rows) return;
    Index kept = 0;
    for (Index i = 0; i < std::ssize(strays); ++i) {
        if (strays[i] != 0) continue;
        summary.rows.row(kept) = summary.rows.row(i);
        summary.source[kept] = summary.source[i];
        if (!summary.weights.empty()) summary.weights[kept] = summary.weights[i];
        ++kept;
    }
    summary.rows.conservativeResize(kept, Eigen::NoChange);
    summary.source.resize(kept);
    if (!summary.weights.empty()) summary.weights.resize(kept);
}

/// The least gap between a column's values if they often repeat, else 0.
inline double column_step(const Matrix<double>& rows, Index column) {
    std::vector<double> values;
    for (Index i = 0; i < rows.rows(); i += (rows.rows() / 128) | 1)
        values.push_back(rows(i, column));
    std::ranges::sort(values);
    double step = infinity;
    std::size_t repeats = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
        const double gap = values[i] - values[i - 1];
        repeats += static_cast<std::size_t>(gap == 0);
        if (gap > 0) step = std::min(step, gap);
    }
    return 4 * repeats >= values.size() && step < infinity ? step : 0;
}

/// Triangles that reach the neighbouring values add up to a density without ripples.
inline Matrix<double> smear(Matrix<double> rows, const Eigen::RowVectorXd& steps,
                            const Random& streams, Run& run) {
    run.for_blocks(rows.rows(), rows_per_task(16 * rows.cols()), [&](Index begin, Index end, int) {
        Random noise = streams.stream(begin);
        for (Index i = begin; i < end; ++i) {
            for (Index c = 0; c < rows.cols(); ++c) {
                if (steps[c] > 0) rows(i, c) += steps[c] * (noise.uniform() + noise.uniform() - 1);
            }
        }
    });
    return rows;
}

inline Sketch sketch_of(Summary summary, const SketchOptions& options, Random& random, Run& run) {
    remove_strays(summary, options.least_rows, run);
    const Points<double> rows = summary.points();
    Projection projection{cluster_means(rows, Labels(rows.rows), 1, run), 1, {}};
    double reach = 0;
    for (Index i = 0; i < rows.rows; ++i)
        reach = std::max(reach, (summary.rows.row(i) - projection.mean).cwiseAbs().maxCoeff());
    require(reach < 1e150, "the values are too large: their squares overflow");
    if (std::isnormal(reach)) projection.scale = 1 / reach;
    if (rows.cols > options.cols) {
        projection.axes = principal_axes(projection(rows, run).coordinates, rows.weights,
                                         options.cols, random, run);
    }
    auto [coordinates, residuals] = projection(rows, run);

    Eigen::RowVectorXd steps(rows.cols);
    for (Index c = 0; c < rows.cols; ++c)
        steps[c] = options.steps.empty() ? column_step(summary.rows, c) : options.steps[c];
    Matrix<double> smeared =
        steps.maxCoeff() > 0
            ? projection(points_of(smear(summary.rows, steps, Random(random.bits()), run)), run)
                  .coordinates
            : coordinates;
    Matrix<double> deviations = projection.axes.size() > 0
                                    ? projection.axes
                                    : Matrix<double>::Identity(rows.cols, rows.cols);
    deviations.array().rowwise() *= steps.array() * (projection.scale / std::sqrt(12.0));
    return {std::move(summary),   std::move(projection), std::move(coordinates),
            std::move(residuals), std::move(smeared),    project(deviations, deviations, run),
            std::move(steps)};
}

template <class T>
Sketch make_sketch(const Points<T>& table, const SketchOptions& options, Random& random, Run& run) {
    const Index size = table.rows > options.rows * 5 / 4 ? options.rows : table.rows;
    return sketch_of(summarize(table, size, random, run), options, random, run);
}

}  // namespace covey
