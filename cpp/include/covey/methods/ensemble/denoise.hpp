// In many dimensions noise hides who is whose neighbour. If all but a few principal directions
// have the same variance, the rows are clearer without them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <covey/kmeans/axes.hpp>
#include <covey/kmeans/seeding.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey::ensemble {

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
    Random random(0);
    const Matrix<double> basis =
        principal_axes(sample, {}, std::min<Index>(cols / 2 + 1, 16), random, run);
    const Eigen::RowVectorXd squares = project(sample, basis, run).colwise().squaredNorm();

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
    return project(points.matrix().rowwise() - mean, basis.topRows(std::max<Index>(kept, 2)), run);
}

}  // namespace covey::ensemble
