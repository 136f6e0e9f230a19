// The internal indices of a labelled matrix, under Euclidean distance. Each also has an overload
// for any dissimilarity, in its own file.
#pragma once

#include <covey/distance/metrics/euclidean.hpp>
#include <covey/index/calinski_harabasz.hpp>
#include <covey/index/cs.hpp>
#include <covey/index/davies_bouldin.hpp>
#include <covey/index/dunn.hpp>
#include <covey/index/silhouette.hpp>
#include <covey/support/finite.hpp>

namespace covey {

struct ScoreOptions {
    Weights weights = {};
    Control control = {};
};

template <class T>
Dissimilarity::Owner euclidean_distances(const Points<T>& points, Run& run) {
    const Matrix<double> numbers = points.matrix().template cast<double>();
    const Table table{.numbers = numbers};
    return table_distance<Euclidean>(table, table, {}, run);
}

template <class Derived>
double silhouette_score(const Eigen::MatrixBase<Derived>& matrix, LabelSpan labels,
                        const ScoreOptions& options = {}) {
    return run_checked(matrix, options, [&](const auto& points, Run& run) {
        return silhouettes(*euclidean_distances(points, run), labels, points.weights,
                           Silhouette::standard, run)
            .score;
    });
}

template <class Derived>
double dunn_score(const Eigen::MatrixBase<Derived>& matrix, LabelSpan labels,
                  const ScoreOptions& options = {}) {
    return run_checked(matrix, options, [&](const auto& points, Run& run) {
        return dunn_score(*euclidean_distances(points, run), labels, points.weights, run);
    });
}

template <class Derived>
double davies_bouldin_score(const Eigen::MatrixBase<Derived>& matrix, LabelSpan labels,
                            const ScoreOptions& options = {}) {
    return run_checked(matrix, options, [&](const auto& points, Run& run) {
        return davies_bouldin_score(points, labels, 1, run);
    });
}

template <class Derived>
double calinski_harabasz_score(const Eigen::MatrixBase<Derived>& matrix, LabelSpan labels,
                               const ScoreOptions& options = {}) {
    return run_checked(matrix, options, [&](const auto& points, Run& run) {
        return calinski_harabasz_score(points, labels, run);
    });
}

template <class Derived>
double cs_score(const Eigen::MatrixBase<Derived>& matrix, LabelSpan labels,
                const ScoreOptions& options = {}) {
    return run_checked(matrix.template cast<double>(), options,
                       [&](const auto& points, Run& run) { return cs_score(points, labels, run); });
}

}  // namespace covey
