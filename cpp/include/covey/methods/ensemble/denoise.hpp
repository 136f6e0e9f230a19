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

/// The rows along those principal directions of the `chosen` ones that stand out from a flat floor
/// of noise. Nothing if there is no such floor, or nothing else.
inline std::optional<Matrix<double>> denoised(const Points<double>& points,
                                              std::vector<Index> chosen,
                                              std::vector<double> weights, Run& run) {
    const Index cols = points.cols;
    if (cols < 6 || chosen.size() < 30) return {};
    const std::size_t stride = 1 + chosen.size() / 2000;
    for (std::size_t i = 0; i < chosen.size() / stride; ++i) {
        chosen[i] = chosen[i * stride];
        weights[i] = weights[i * stride];
    }
    chosen.resize(chosen.size() / stride);
    weights.resize(chosen.size());
    Matrix<double> sample = copy_rows(points, chosen);
    const Eigen::RowVectorXd mean =
        cluster_means(points_of(sample, weights), Labels(sample.rows()), 1, run);
    for (Index i = 0; i < sample.rows(); ++i) {
        sample.row(i) = std::sqrt(weights[i]) * (sample.row(i) - mean);
    }
    sample.normalize();
    Random random(0);
    const Matrix<double> basis =
        principal_axes(sample, {}, std::min<Index>(cols / 2 + 1, 16), random, run);
    const Matrix<double> along = project(sample, basis, run);
    const Eigen::RowVectorXd squares = along.colwise().squaredNorm();

    // The largest variance of pure noise over its mean (Marchenko-Pastur), with a margin. Where
    // some rows are noisier than others, fewer of them count.
    const Eigen::ArrayXd noise =
        (sample.rowwise().squaredNorm() - along.rowwise().squaredNorm()).array().abs() + 1e-20;
    const double counted = noise.sum() * noise.sum() / noise.square().sum();
    const double edge = 1.2 * std::pow(1 + std::sqrt(static_cast<double>(cols) / counted), 2);
    Index kept = 0;
    for (double rest = 1; kept < basis.rows() &&
                          squares[kept] > 1e-12 + edge * rest / static_cast<double>(cols - kept);)
        rest -= squares[kept++];
    if (kept == 0 || kept == basis.rows()) return {};
    // One more, since the weakest direction may hide in the floor, and a line has chance gaps.
    return project(points.matrix().rowwise() - mean, basis.topRows(kept + 1), run);
}

}  // namespace covey::ensemble
