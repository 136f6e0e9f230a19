// In many dimensions noise hides who is whose neighbour. If all but a few principal directions
// have the same variance, the rows are clearer without them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <covey/kmeans/seeding.hpp>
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
        run.for_blocks(count, 4 + 200000 / rows.size(), [&](Index begin, Index end, int) {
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

/// The rows along those principal directions of the rows `dense` that stand out from a flat floor
/// of noise. Nothing if there is no such floor, or nothing else.
inline std::optional<Matrix<double>> denoised(const Points<double>& points,
                                              std::vector<Index> dense, Run& run) {
    const Index cols = points.cols;
    if (cols < 6 || dense.size() < 30) return {};
    const Index stride = 1 + std::ssize(dense) / 2000;
    std::vector<double> weights(std::ssize(dense) / stride);
    for (Index i = 0; i < std::ssize(weights); ++i) {
        dense[i] = dense[i * stride];
        weights[i] = points.weight(dense[i]);
    }
    dense.resize(weights.size());
    Matrix<double> sample = copy_rows(points, dense);
    const Eigen::RowVectorXd mean =
        cluster_means(points_of(sample, weights), Labels(sample.rows()), 1, run);
    for (Index i = 0; i < sample.rows(); ++i) {
        sample.row(i) = std::sqrt(weights[i]) * (sample.row(i) - mean);
    }
    sample.normalize();
    const Directions leading = leading_directions(sample, std::min<Index>(cols / 2 + 1, 16), run);
    const Matrix<double>& basis = leading.basis;
    const std::vector<double>& squares = leading.squares;

    // The largest variance of pure noise over its mean (Marchenko-Pastur), with a margin.
    const double edge =
        1.2 *
        std::pow(1 + std::sqrt(static_cast<double>(cols) / static_cast<double>(sample.rows())), 2);
    Index kept = 0;
    for (double rest = 1; kept < basis.rows() &&
                          squares[kept] > 1e-12 + edge * rest / static_cast<double>(cols - kept);)
        rest -= squares[kept++];
    if (kept == 0 || kept == basis.rows()) return {};
    // On a line, chance leaves the widest gaps.
    kept = std::max<Index>(kept, 2);

    Matrix<double> reduced(points.rows, kept);
    run.for_blocks(points.rows, rows_per_task(4 * kept * cols), [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
            for (Index j = 0; j < kept; ++j)
                reduced(i, j) = (points.matrix().row(i) - mean).dot(basis.row(j));
        }
    });
    return reduced;
}

}  // namespace covey::ensemble
