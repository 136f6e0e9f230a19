// What every centre-based method returns.
#pragma once

#include <covey/kmeans/lloyd.hpp>

namespace covey {

struct KMeansResult {
    /// One row for each cluster. There are fewer than asked for only if the rows are too few
    /// distinct.
    Matrix<double> centers;
    /// Each row's nearest centre; no cluster is empty.
    Labels labels;
    /// The weighted sum of squared distances over all rows, outliers too.
    double inertia = 0;
    int iterations = 0;
    /// Empty unless the method looks for outliers.
    Outliers outliers = {};
};

template <class T>
KMeansResult result_of(Assigner<T>& assigner, Partition state, int iterations, bool with_outliers) {
    finalize(assigner, state);
    KMeansResult result{
        .centers = {}, .labels = {}, .inertia = assigner.inertia(state), .iterations = iterations};
    require(std::isfinite(result.inertia), "the values are too large: their squares overflow");
    if (with_outliers) {
        result.outliers =
            find_outliers(assigner.points(), state.centers, state.labels, assigner.run());
    }
    result.centers = std::move(state.centers);
    result.labels = std::move(state.labels);
    return result;
}

/// Lloyd's iterations on all rows from centres that a search has found; none if time is up.
template <class T>
KMeansResult polish(const Points<T>& points, Matrix<double> centers, const LloydOptions& options,
                    Run& run) {
    const PreparedPoints prepared =
        run.stopped() ? PreparedPoints(points) : PreparedPoints(points, run);
    Assigner<T> assigner(prepared, run);
    Partition state = assigner.start(std::move(centers));
    const int iterations = run.stopped() ? 0 : lloyd(assigner, state, options);
    return result_of(assigner, std::move(state), iterations, options.exclude_outliers);
}

}  // namespace covey
