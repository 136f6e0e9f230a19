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
    /// The same rows as `(row - mean) * scale`, along `axes` if there are any.
    Matrix<double> coordinates;
    /// The coordinates with each column smeared over its step, so that the gaps between the values
    /// that rounding or categories allow do not pass for gaps between groups.
    Matrix<double> smeared;
    Eigen::RowVectorXd mean;
    double scale = 1;
    Matrix<double> axes;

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

template <class T>
Sketch make_sketch(const Points<T>& table, const SketchOptions& options, Random& random, Run& run) {
    Sketch sketch;
    sketch.summary = summarize(table, table.rows > options.rows * 5 / 4 ? options.rows : table.rows,
                               random, run);
    remove_strays(sketch.summary, options.least_rows, run);
    const Points<double> rows = sketch.summary.points();

    sketch.mean = cluster_means(rows, Labels(rows.rows), 1, run);
    sketch.coordinates = rows.matrix().rowwise() - sketch.mean;
    const double reach = sketch.coordinates.cwiseAbs().maxCoeff();
    if (std::isnormal(reach)) sketch.scale = 1 / reach;
    sketch.coordinates *= sketch.scale;

    sketch.smeared = sketch.coordinates;
    const Random streams(random.bits());
    std::vector<double> steps(rows.cols);
    for (Index c = 0; c < rows.cols; ++c) {
        steps[c] = sketch.scale *
                   (options.steps.empty() ? column_step(sketch.summary.rows, c) : options.steps[c]);
    }
    const bool stepped = std::ranges::max(steps) > 0;
    run.for_blocks(
        stepped ? rows.rows : 0, rows_per_task(16 * rows.cols), [&](Index begin, Index end, int) {
            Random noise = streams.stream(begin);
            for (Index i = begin; i < end; ++i) {
                // Triangles that reach the neighbouring values add up to a density without ripples.
                for (Index c = 0; c < rows.cols; ++c) {
                    if (steps[c] > 0)
                        sketch.smeared(i, c) += steps[c] * (noise.uniform() + noise.uniform() - 1);
                }
            }
        });

    if (rows.cols > options.cols) {
        sketch.axes = principal_axes(sketch.coordinates, rows.weights, options.cols, random, run);
        sketch.coordinates = project(sketch.coordinates, sketch.axes, run);
        sketch.smeared = stepped ? project(sketch.smeared, sketch.axes, run) : sketch.coordinates;
    }
    return sketch;
}

}  // namespace covey
