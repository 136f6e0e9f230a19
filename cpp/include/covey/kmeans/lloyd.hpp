// Lloyd's iterations, plain or with outliers left out of the means.
#pragma once

#include <covey/kmeans/outliers.hpp>
#include <covey/kmeans/repair.hpp>

namespace covey {

struct LloydOptions {
    int max_iterations = 300;
    /// Stop once the centres' squared shifts add up to no more than this.
    double least_shift = 0;
    bool exclude_outliers = false;
    /// Whether these iterations drive the progress bar.
    bool reports = false;
};

/// The centres that the next iteration moves to (Eq. 32 when outliers are excluded).
template <class T>
void next_centers(Assigner<T>& assigner, Partition& state, bool exclude_outliers,
                  Matrix<double>& next) {
    const Points<T>& points = assigner.points();
    if (state.sums.any_empty()) {
        refill_empty(points, state, assigner.run());
        assigner.keep_precise(state);
    }
    next = state.centers;
    if (!exclude_outliers) {
        state.sums.write_means(next);
        return;
    }
    const Outliers outliers = find_outliers(points, state.centers, state.labels, assigner.run());
    ClusterSums inliers = state.sums;
    for (Index i = 0; i < points.rows; ++i) {
        if (outliers.mask[i] != 0) inliers.add(state.labels[i], points.row(i), -points.weight(i));
    }
    if (inliers.worn(1 / assigner.frame().scale)) {
        inliers.rebuild(points, state.labels, assigner.run(), outliers.mask);
    }
    inliers.write_means(next);
}

/// Returns the number of iterations, counted as scikit-learn counts them. Afterwards every row is
/// with its nearest centre, even if the run was stopped.
template <class T>
int lloyd(Assigner<T>& assigner, Partition& state, const LloydOptions& options = {}) {
    Matrix<double> next;
    Matrix<double> earlier = options.exclude_outliers ? state.centers : next;
    for (int iteration = 1; iteration <= options.max_iterations; ++iteration) {
        next_centers(assigner, state, options.exclude_outliers, next);
        const double shift = squared_distance(next.data(), state.centers.data(), next.size());
        const Index moved = assigner.move_centers(state, next);
        if (options.reports) assigner.run().report(1.0 * iteration / options.max_iterations);
        if (shift <= options.least_shift || assigner.run().stopped()) return iteration;
        if (options.exclude_outliers) {
            // A row near a radius can go in and out for ever. Brent's method finds the cycle.
            if (squared_distance(next.data(), earlier.data(), next.size()) <= options.least_shift)
                return iteration;
            if (std::has_single_bit(static_cast<unsigned>(iteration))) earlier = next;
        } else if (moved == 0 && !state.sums.any_empty()) {
            return std::min(iteration + 1, options.max_iterations);
        }
    }
    return options.max_iterations;
}

/// Makes the partition fit to hand out: the centres are values of type T, every row is with its
/// nearest, and no cluster is empty.
template <class T>
void finalize(Assigner<T>& assigner, Partition& state) {
    const Points<T>& points = assigner.points();
    if constexpr (!std::is_same_v<T, double>) {
        assigner.move_centers(state, state.centers.template cast<T>().template cast<double>());
    }
    // Each round lowers the sum of squares; the bound is for distances too small for double.
    for (Index round = 0; round < state.clusters() && state.sums.any_empty(); ++round) {
        const std::vector<Index> taken = refill_empty(points, state, assigner.run());
        if (taken.empty()) break;
        Matrix<double> next = state.centers;
        for (const Index i : taken)
            std::copy_n(points.row(i), points.cols, &next(state.labels[i], 0));
        assigner.move_centers(state, next);
    }
    drop_empty(assigner, state);
}

}  // namespace covey
