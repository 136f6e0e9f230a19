// An organism's fitness: one of the validity indices of its centres. Lower is better.
#pragma once

#include <covey/index/cs.hpp>
#include <covey/index/davies_bouldin.hpp>
#include <covey/index/straight_valleys.hpp>
#include <covey/methods/symbiotic/options.hpp>

namespace covey::symbiotic {

class Fitness {
public:
    Fitness(const Points<double>& points, SymbioticIndex index, Run& run)
        : points_(points),
          index_(index),
          run_(&run),
          empty_spread_(
              10 * (points.matrix().colwise().maxCoeff() - points.matrix().colwise().minCoeff())
                       .norm()) {}

    double operator()(const Matrix<double>& centers, const Labels& labels) const {
        if (index_ == SymbioticIndex::valleys)
            return -straight_valleys(points_, labels, centers.rows(), *run_).score;
        return index_ == SymbioticIndex::cs ? cs(centers, labels)
                                            : davies_bouldin_around(centers, labels);
    }

private:
    static auto separation_of(const Matrix<double>& centers) {
        return [&centers](Index a, Index b) {
            return std::sqrt(squared_distance(&centers(a, 0), &centers(b, 0), centers.cols()));
        };
    }

    /// Eq. 16-17, with root mean square distances to the organism's own centres.
    [[nodiscard]] double davies_bouldin_around(const Matrix<double>& centers,
                                               const Labels& labels) const {
        std::vector<double> spreads(centers.rows());
        std::vector<double> weights(centers.rows());
        const std::vector<double> errors = squared_errors(points_, centers, labels, *run_);
        for (Index i = 0; i < points_.rows; ++i) {
            spreads[labels[i]] += points_.weight(i) * errors[i];
            weights[labels[i]] += points_.weight(i);
        }
        for (Index j = 0; j < centers.rows(); ++j)
            spreads[j] = weights[j] > 0 ? std::sqrt(spreads[j] / weights[j]) : empty_spread_;
        return davies_bouldin(spreads, separation_of(centers));
    }

    /// Eq. 18, around the clusters' means.
    [[nodiscard]] double cs(Matrix<double> centers, const Labels& labels) const {
        if (std::ranges::count(labels, labels.front()) == points_.rows) return infinity;
        const Centroids centroids = find_centroids(points_, labels, *run_);
        const std::vector<double> reaches = cluster_reaches(points_, labels, centroids, *run_);
        std::vector<double> spreads(centers.rows(), empty_spread_);
        for (Index j = 0; j < std::ssize(centroids.row_of); ++j) {
            if (centroids.row_of[j] < 0) continue;
            centers.row(j) = centroids.means.row(centroids.row_of[j]);
            spreads[j] = reaches[centroids.row_of[j]];
        }
        return cs_index(spreads, separation_of(centers));
    }

    Points<double> points_;
    SymbioticIndex index_;
    Run* run_;
    /// What an empty cluster counts as, so that the search gains nothing from one.
    double empty_spread_;
};

}  // namespace covey::symbiotic
