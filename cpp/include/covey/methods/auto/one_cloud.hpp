// Whether numbers without any density valley are a single cloud, or groups that overlap.
#pragma once

#include <covey/methods/auto/sample.hpp>

namespace covey::automatic {

/// Gives each column the shape of a standard Gaussian and keeps its order. `shares` add up to 1.
inline Matrix<double> normal_scores(Matrix<double> rows, std::span<const double> shares, Run& run) {
    run.parallel_for(rows.cols(), [&](Index c, int) {
        std::vector<std::pair<double, Index>> order;
        for (Index i = 0; i < rows.rows(); ++i) order.emplace_back(rows(i, c), i);
        std::ranges::sort(order);
        double below = 0;
        for (const auto& [value, i] : order) {
            const auto share = static_cast<float>(std::clamp(below + shares[i] / 2, 0.0, 1.0));
            below += shares[i];
            // Tukey's lambda distribution, whose quantiles are close to the Gaussian's.
            rows(i, c) = 4.91F * (std::pow(share, 0.14F) - std::pow(1 - share, 0.14F));
        }
    });
    return rows;
}

/// Whether the widest axis has more variance than independent columns of variance 1 would give it.
/// Noise alone reaches the edge of the Marchenko-Pastur law.
inline bool columns_depend(const Eigen::ArrayXd& widest, Index cols, const Eigen::ArrayXd& shares) {
    const double edge = 1 + std::sqrt(static_cast<double>(cols) * shares.square().sum());
    return (shares * widest.square()).sum() > 1.1 * edge * edge;
}

/// Whether the third moments along the three widest axes differ from a Gaussian's. This is Mardia's
/// test with each moment's own variance, so that heavy tails do not pass for skew.
inline bool lopsided(const Matrix<double>& coordinates, const Eigen::ArrayXd& shares) {
    // The 0.1% point of chi-square for the ten moments.
    constexpr double critical = 29.6;
    std::vector<Eigen::ArrayXd> z;
    double statistic = 0;
    for (Index a = 0; a < std::min<Index>(3, coordinates.cols()); ++a) {
        z.emplace_back(coordinates.col(a));
        z[a] /= std::sqrt((shares * z[a].square()).sum());
        for (Index b = 0; b <= a; ++b) {
            for (Index c = 0; c <= b; ++c) {
                Eigen::ArrayXd hermite = z[a] * z[b] * z[c];
                if (a == b) hermite -= z[c];
                if (a == c) hermite -= z[b];
                if (b == c) hermite -= z[a];
                const double mean = (shares * hermite).sum();
                statistic += mean * mean / (shares * (hermite - mean)).square().sum();
            }
        }
    }
    return statistic > critical;
}

/// One cloud has independent columns, or is symmetric once the skew of each column is taken out.
inline bool is_one_cloud(const Sketch& sketch, Random random, Run& run) {
    constexpr Index most_cols = 64;
    const Points<double> all = sketch.summary.points();
    const std::vector<Index> rows = random.distinct(std::min(all.rows, evidence_rows), all.rows);
    const std::vector<Index> cols = random.distinct(std::min(all.cols, most_cols), all.cols);
    Eigen::ArrayXd shares(rows.size());
    for (Index i = 0; i < shares.size(); ++i) shares[i] = all.weight(rows[i]);
    shares /= shares.sum();
    const Weights weights(shares.data(), rows.size());
    // Smearing breaks the ties.
    const Matrix<double> scores = normal_scores(
        smear(all.matrix()(rows, cols), sketch.steps(cols), random, run), weights, run);
    const Matrix<double> coordinates =
        project(scores, principal_axes(scores, weights, 8, random, run), run);
    return !(columns_depend(coordinates.col(0), scores.cols(), shares) &&
             lopsided(coordinates, shares));
}

}  // namespace covey::automatic
