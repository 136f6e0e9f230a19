// Whether numbers without any density valley are a single cloud, or groups that overlap.
#pragma once

#include <covey/kmeans/sketch.hpp>

namespace covey::automatic {

/// Whether the widest axis has more variance than independent columns would give it. Noise alone
/// reaches the edge of the Marchenko-Pastur law.
inline bool columns_depend(const Matrix<double>& centered, const Eigen::RowVectorXd& axis,
                           const Eigen::ArrayXd& shares) {
    double apart = 0;
    double together = 0;
    for (Index i = 0; i < centered.rows(); ++i) {
        apart += shares[i] * centered.row(i).cwiseProduct(axis).squaredNorm();
        together += shares[i] * std::pow(centered.row(i).dot(axis), 2);
    }
    const double edge = 1 + std::sqrt(static_cast<double>(centered.cols()) * shares.square().sum());
    return together > 1.1 * edge * edge * apart;
}

/// Whether the third moments along the three widest axes differ from 0 (Mardia's test).
inline bool lopsided(const Matrix<double>& coordinates, const Eigen::ArrayXd& shares) {
    // The 0.1% point of chi-square for the ten moments.
    constexpr double critical = 29.6;
    std::vector<Eigen::ArrayXd> scores;
    double statistic = 0;
    for (Index a = 0; a < std::min<Index>(3, coordinates.cols()); ++a) {
        Eigen::ArrayXd& score = scores.emplace_back(coordinates.col(a));
        score /= std::sqrt((shares * score * score).sum());
        for (Index b = 0; b <= a; ++b) {
            for (Index c = 0; c <= b; ++c) {
                // In one Gaussian cloud its variance is 6, 2 or 1 over the number of rows.
                const double variance = a == c ? 6 : 1 + static_cast<int>(a == b || b == c);
                statistic += std::pow((shares * score * scores[b] * scores[c]).sum(), 2) / variance;
            }
        }
    }
    return statistic > critical * shares.square().sum();
}

/// One cloud has independent columns, or else is symmetric, as a Gaussian is.
inline bool is_one_cloud(const Sketch& sketch, Random random, Run& run) {
    const Points<double> points = sketch.points();
    Eigen::ArrayXd shares(points.rows);
    for (Index i = 0; i < points.rows; ++i) shares[i] = points.weight(i);
    shares /= shares.sum();
    const Matrix<double> centered =
        (sketch.summary.rows.rowwise() - sketch.projection.mean) * sketch.projection.scale;
    const Matrix<double> axes = principal_axes(centered, points.weights, 8, random, run);
    return !(columns_depend(centered, axes.row(0), shares) &&
             lopsided(project(centered, axes, run), shares));
}

}  // namespace covey::automatic
