// The leading principal axes of wide rows, by subspace iteration.
#pragma once

#include <Eigen/Eigenvalues>

#include <covey/support/pages.hpp>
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

/// Each axis times the rows' scatter matrix, which is never formed.
inline Matrix<double> stretch(const Matrix<double>& axes, const Matrix<double>& rows,
                              Weights weights, Run& run) {
    // A block is read twice, so it should stay in the cache.
    constexpr Index block = 128;
    const Index share = block * std::max<Index>(4, rows.rows() / block / 16 + 1);
    std::vector<Matrix<double>> parts((rows.rows() + share - 1) / share);
    run.for_blocks(rows.rows(), share, [&](Index begin, Index end, int) {
        Matrix<double>& sum = parts[begin / share].setZero(axes.rows(), axes.cols());
        Matrix<double> scores;
        for (Index first = begin; first < end; first += block) {
            const auto some = rows.middleRows(first, std::min(block, end - first));
            scores.noalias() = axes * some.transpose();
            for (Index i = 0; i < some.rows() && !weights.empty(); ++i)
                scores.col(i) *= weights[first + i];
            sum.noalias() += scores * some;
        }
    });
    for (std::size_t part = 1; part < parts.size(); ++part) parts.front() += parts[part];
    return std::move(parts.front());
}

/// Up to `count` orthonormal axes, one to a row, the widest first. `rows` must be centred. Axes
/// along which the rows do not vary are left out.
inline Matrix<double> principal_axes(const Matrix<double>& rows, Weights weights, Index count,
                                     Random& random, Run& run) {
    const bool all = rows.cols() <= count;
    Matrix<double> axes = Matrix<double>::Identity(all ? rows.cols() : count, rows.cols());
    if (!all) std::generate_n(axes.data(), axes.size(), [&] { return random.uniform(-1, 1); });
    // Axes that barely stand out from the noise of many columns take several rounds to emerge.
    constexpr int most_rounds = 10;
    Eigen::VectorXd before;
    for (int round = 0; round < most_rounds; ++round) {
        const Matrix<double> stretched = stretch(axes, rows, weights, run);
        const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
            Eigen::MatrixXd(project(stretched, stretched, run)));
        const Eigen::VectorXd squares = solver.eigenvalues().reverse();
        Matrix<double> turn(std::max<Index>(1, (squares.array() > 1e-14 * squares[0]).count()),
                            squares.size());
        for (Index a = 0; a < turn.rows(); ++a)
            turn.row(a) =
                solver.eigenvectors().col(squares.size() - 1 - a) / std::sqrt(squares[a] + 1e-300);
        axes = project(turn, stretched.transpose(), run);
        const Index kept = axes.rows();
        if (all || run.stopped()) break;
        if (round > 1 && (squares.head(kept).array() < 1.15 * before.head(kept).array()).all())
            break;
        before = squares;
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

    template <class T>
    Projected operator()(const Points<T>& rows, Run& run) const {
        const bool turned = axes.size() > 0;
        Projected result{Matrix<double>(rows.rows, turned ? axes.rows() : rows.cols),
                         std::vector<double>(rows.rows)};
        prefer_huge_pages(result.coordinates.data(), result.coordinates.size() * sizeof(double));
        run.for_blocks(rows.rows, rows_per_task(4 * rows.cols), [&](Index begin, Index end, int) {
            Matrix<double> placed(turned ? end - begin : 0, rows.cols);
            double* __restrict to = turned ? placed.data() : &result.coordinates(begin, 0);
            const double* __restrict origin = mean.data();
            const double factor = scale;
            for (Index i = begin; i < end; ++i, to += rows.cols) {
                for (Index c = 0; c < rows.cols; ++c) to[c] = (rows.row(i)[c] - origin[c]) * factor;
            }
            if (!turned) return;
            result.coordinates.middleRows(begin, end - begin).noalias() = placed * axes.transpose();
            for (Index i = begin; i < end; ++i) {
                result.squared_residuals[i] =
                    std::max(0.0, placed.row(i - begin).squaredNorm() -
                                      result.coordinates.row(i).squaredNorm());
            }
        });
        return result;
    }
};

}  // namespace covey
