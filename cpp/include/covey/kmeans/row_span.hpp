// A table with fewer rows than columns, turned so that it needs only as many columns as rows.
#pragma once

#include <covey/distance/frame.hpp>
#include <covey/kmeans/axes.hpp>

namespace covey {

/// Whether `row_span` at least halves the width, within a few tens of milliseconds.
inline bool row_span_pays(Index rows, Index cols) {
    return 2 * rows <= cols && static_cast<double>(rows * rows) * static_cast<double>(cols) <= 1e9;
}

struct RowSpan {
    /// The same distances between the rows, times `scale`, to about five digits.
    Matrix<double> coordinates;
    double scale = 1;
};

/// The Cholesky factor of the rows' dot products.
inline RowSpan row_span(const Matrix<double>& rows, Run& run) {
    const Frame frame(points_of(rows));
    const Eigen::Map<const Eigen::RowVectorXd> origin(frame.origin.data(), rows.cols());
    const Matrix<double> centred = (rows.rowwise() - origin) * frame.scale;
    Matrix<double> factor = project(centred, centred, run);
    for (Index i = 0; i < rows.rows(); ++i) {
        for (Index j = 0; j < i; ++j) {
            factor(i, j) -= factor.row(i).head(j).dot(factor.row(j).head(j));
            factor(i, j) /= factor(j, j);
        }
        // The ridge keeps the factor stable where rows depend on each other.
        const double ridge = 1e-11 * factor(i, i) + 1e-30;
        const double rest = factor(i, i) - factor.row(i).head(i).squaredNorm();
        factor(i, i) = std::sqrt(std::max(0.0, rest + ridge) + 1e-30);
        factor.row(i).tail(rows.rows() - i - 1).setZero();
    }
    return {std::move(factor), frame.scale};
}

}  // namespace covey
