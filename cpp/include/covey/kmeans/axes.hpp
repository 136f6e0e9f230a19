// The leading principal axes of wide rows, by subspace iteration.
#pragma once

#include <Eigen/Eigenvalues>

#include <covey/support/random.hpp>
#include <covey/support/run.hpp>

namespace covey {

/// `rows * axes'`: the coordinates of each row along each axis.
inline Matrix<double> project(const Matrix<double>& rows, const Matrix<double>& axes, Run& run) {
    Matrix<double> coordinates(rows.rows(), axes.rows());
    run.for_blocks(rows.rows(), 512, [&](Index begin, Index end, int) {
        coordinates.middleRows(begin, end - begin).noalias() =
            rows.middleRows(begin, end - begin) * axes.transpose();
    });
    return coordinates;
}

/// Up to `count` orthonormal axes, one to a row, the widest first. `rows` must be centred. Axes
/// along which the rows do not vary are left out.
inline Matrix<double> principal_axes(const Matrix<double>& rows, Weights weights, Index count,
                                     Random& random, Run& run) {
    const Matrix<double> columns = rows.transpose();
    Matrix<double> axes =
        Matrix<double>::Identity(rows.cols(), rows.cols() <= count ? rows.cols() : 0);
    const int rounds = axes.size() > 0 ? 1 : 3;
    if (axes.size() == 0) {
        axes.resize(count, rows.cols());
        for (double& value : std::span(axes.data(), axes.size())) value = random.uniform(-1, 1);
    }
    for (int round = 0; round < rounds; ++round) {
        Matrix<double> scores = project(rows, axes, run).transpose();
        for (Index i = 0; i < std::ssize(weights); ++i) scores.col(i) *= weights[i];
        const Matrix<double> stretched = project(columns, scores, run).transpose();
        const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
            Eigen::MatrixXd(project(stretched, stretched, run)));
        const Eigen::VectorXd& squares = solver.eigenvalues();
        const Index last = squares.size() - 1;
        Matrix<double> turn(std::max<Index>(1, (squares.array() > 1e-14 * squares[last]).count()),
                            squares.size());
        for (Index a = 0; a < turn.rows(); ++a) {
            turn.row(a) =
                solver.eigenvectors().col(last - a) / std::sqrt(squares[last - a] + 1e-300);
        }
        axes = project(turn, stretched.transpose(), run);
    }
    return axes;
}

struct Projected {
    Matrix<double> coordinates;
    /// Each row's squared distance from the span of the axes.
    std::vector<double> squared_residuals;
};

/// Maps a row to `(row - mean) * scale`, and that to its coordinates along `axes` if there are any.
struct Projection {
    Eigen::RowVectorXd mean;
    double scale = 1;
    Matrix<double> axes;

    Projected operator()(Matrix<double> rows, Run& run) const {
        rows = (rows.rowwise() - mean) * scale;
        std::vector<double> residuals(rows.rows());
        if (axes.size() == 0) return {std::move(rows), std::move(residuals)};
        Matrix<double> coordinates = project(rows, axes, run);
        for (Index i = 0; i < rows.rows(); ++i) {
            residuals[i] =
                std::max(0.0, rows.row(i).squaredNorm() - coordinates.row(i).squaredNorm());
        }
        return {std::move(coordinates), std::move(residuals)};
    }
};

}  // namespace covey
