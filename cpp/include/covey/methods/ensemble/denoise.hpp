// In many dimensions noise hides who is whose neighbour. If all but a few principal directions
// have the same variance, the rows are clearer without them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <covey/kmeans/sums.hpp>
#include <covey/methods/ensemble/eigenvectors.hpp>

namespace covey::ensemble {

/// The leading principal directions of centred rows, and the rows' sum of squares along each.
struct Directions {
    Matrix<double> basis;
    std::vector<double> squares;
};

inline Directions leading_directions(const Matrix<double>& rows, Index count, Run& run) {
    Random random(0);
    Matrix<double> image = random_basis(count, rows.cols(), random);
    Matrix<double> basis;
    for (int iteration = 0; iteration < 4; ++iteration) {
        basis = image;
        orthonormalize(basis);
        image.setZero();
        run.for_blocks(count, 4, [&](Index begin, Index end, int) {
            // Threads that add to neighbouring rows would share cache lines.
            Matrix<double> part = Matrix<double>::Zero(end - begin, rows.cols());
            for (Index i = 0; i < rows.rows(); ++i) {
                for (Index j = begin; j < end; ++j)
                    part.row(j - begin) += rows.row(i).dot(basis.row(j)) * rows.row(i);
            }
            image.middleRows(begin, end - begin) = part;
        });
    }
    std::vector<double> squares = rotate_to_eigenvectors(basis, image);
    return {std::move(basis), std::move(squares)};
}

/// The rows along the directions that stand out from a flat floor of noise, and as a last column
/// their distance from that subspace. Nothing if there is no such floor, or nothing else.
inline std::optional<Matrix<double>> denoised(const Points<double>& points, Run& run) {
    const Index cols = points.cols;
    if (cols < 6 || points.rows < 30) return {};
    const Eigen::RowVectorXd mean = cluster_means(points, Labels(points.rows), 1, run);
    const Index stride = 1 + points.rows / 2000;
    Matrix<double> sample(points.rows / stride, cols);
    for (Index i = 0; i < sample.rows(); ++i) {
        sample.row(i) =
            std::sqrt(points.weight(i * stride)) * (points.matrix().row(i * stride) - mean);
    }
    sample.normalize();
    const auto [basis, squares] =
        leading_directions(sample, std::min<Index>(cols / 2 + 1, 16), run);

    // The largest variance of pure noise over its mean (Marchenko-Pastur), with a margin.
    const double edge =
        1.2 *
        std::pow(1 + std::sqrt(static_cast<double>(cols) / static_cast<double>(sample.rows())), 2);
    Index kept = 0;
    for (double rest = 1; kept < basis.rows() &&
                          squares[kept] > 1e-12 + edge * rest / static_cast<double>(cols - kept);)
        rest -= squares[kept++];
    if (kept == 0 || kept == basis.rows()) return {};

    Matrix<double> reduced(points.rows, kept + 1);
    run.for_blocks(points.rows, rows_per_task(4 * kept * cols), [&](Index begin, Index end, int) {
        Eigen::RowVectorXd rest(cols);
        for (Index i = begin; i < end; ++i) {
            rest = points.matrix().row(i) - mean;
            for (Index j = 0; j < kept; ++j) {
                reduced(i, j) = rest.dot(basis.row(j));
                rest -= reduced(i, j) * basis.row(j);
            }
            reduced(i, kept) = rest.norm();
        }
    });
    return reduced;
}

}  // namespace covey::ensemble
