// Fitting Gaussians to a partition by expectation-maximisation.
#pragma once

#include <Eigen/Cholesky>

#include <covey/kmeans/seeding.hpp>
#include <covey/kmeans/sums.hpp>
#include <covey/methods/auto/gaussians.hpp>

namespace covey::automatic {

/// The lower triangular map that turns `covariance` into the identity.
inline Eigen::MatrixXd whitener_of(const Eigen::MatrixXd& covariance) {
    const Index cols = covariance.cols();
    return covariance.llt().matrixL().solve(Eigen::MatrixXd::Identity(cols, cols));
}

class Mixture {
public:
    Gaussians model;
    /// Makes the clusters round on average.
    Matrix<double> pooled_whitener;
    /// The mean log density of a row.
    double likelihood = -infinity;

    /// No cluster gets less covariance than `floor`. No cluster of `labels` may be empty.
    Mixture(const Points<double>& points, const Labels& labels, Index clusters,
            const Matrix<double>& floor)
        : cols_(points.cols),
          clusters_(clusters),
          rows_(static_cast<double>(points.rows)),
          floor_(floor),
          moments_(clusters) {
        // With rows sorted by cluster, most tiles concern few clusters and the rest are skipped.
        std::vector<Index> order(points.rows);
        std::iota(order.begin(), order.end(), Index{0});
        std::ranges::stable_sort(order, {}, [&](Index i) { return labels[i]; });
        tiles_.pack(points_of(copy_rows(points, order)), Frame(cols_));
        weights_.resize(tiles_.size());
        shares_.resize(tiles_.size() * clusters);
        const double per_mean = rows_ / points.total_weight();
        for (Index place = 0; place < points.rows; ++place) {
            const Index t = place / tile_rows;
            const auto r = static_cast<int>(place % tile_rows);
            weights_[t].set(r, static_cast<float>(points.weight(order[place]) * per_mean));
            shares_[t * clusters + labels[order[place]]].set(r, weights_[t][r]);
        }
        model.means = Matrix<double>::Zero(clusters, cols_);
        ClusterSums sums(clusters, std::vector<double>(cols_));
        for (Index i = 0; i < points.rows; ++i)
            sums.add(labels[i], points.row(i), points.weight(i));
        sums.write_means(model.means);
    }

    void fit(Run& run) {
        constexpr int most_iterations = 40;
        for (int iteration = 0; iteration < most_iterations; ++iteration) {
            maximize(run);
            const double before = std::exchange(likelihood, expect(run));
            if (likelihood - before < 1e-3 || run.stopped()) return;
        }
    }

private:
    struct Moments {
        double weight = 0;
        Eigen::MatrixXd scatter;
    };

    /// Shares out each row's weight among the clusters, and returns the likelihood.
    double expect(Run& run) {
        const Index block = rows_per_task(clusters_ * (cols_ * cols_ + 32) / 4) / tile_rows;
        return run.sum_blocks(tiles_.size(), block, [&](Index begin, Index end) {
            GaussianScorer scorer(model);
            double total = 0;
            for (Index t = begin; t < end; ++t) {
                TileColumn* const shares = &shares_[t * clusters_];
                scorer.score(tiles_[t], shares);
                const TileColumn best = highest(shares, clusters_).first;
                for (int h = 0; h < 2; ++h) {
                    simd::Floats sum{};
                    for (Index j = 0; j < clusters_; ++j)
                        sum += shares[j].half[h] = fading_exp(shares[j].half[h] - best.half[h]);
                    for (Index j = 0; j < clusters_; ++j)
                        shares[j].half[h] *= weights_[t].half[h] / sum;
                    const auto logs =
                        simd::generate([&](std::size_t lane) { return std::log(sum[lane]); });
                    total += simd::sum(weights_[t].half[h] * (best.half[h] + logs));
                }
            }
            return total;
        }) / rows_;
    }

    /// exp(x) for x <= 0, as (1 + x / 1024)^1024, and exactly 0 where it hardly matters.
    static simd::Floats fading_exp(simd::Floats x) {
        const auto matters = x > -10;
        if (simd::set_lanes(matters) == 0) return simd::Floats{};
        auto power = matters ? 1 + x * (1.0F / 1024) : simd::Floats{};
        for (int doubling = 0; doubling < 10; ++doubling) power *= power;
        return power;
    }

    /// Moves cluster j's mean and returns its weight and scatter.
    Moments gather(Index j) {
        // The last column is 1, so that the products include the weight and the mean.
        std::vector<TileColumn> offsets(cols_ + 1,
                                        TileColumn{{simd::broadcast(1.0F), simd::broadcast(1.0F)}});
        std::vector<simd::Floats> products((cols_ + 1) * (cols_ + 2) / 2);
        for (Index t = 0; t < tiles_.size(); ++t) {
            const TileColumn share = shares_[t * clusters_ + j];
            if (simd::set_lanes(share.half[0] + share.half[1] > 0) == 0) continue;
            for (Index c = 0; c < cols_; ++c) {
                for (int h = 0; h < 2; ++h)
                    offsets[c].half[h] =
                        tiles_[t][c].half[h] - static_cast<float>(model.means(j, c));
            }
            auto* product = products.data();
            for (Index r = 0; r <= cols_; ++r) {
                const auto low = share.half[0] * offsets[r].half[0];
                const auto high = share.half[1] * offsets[r].half[1];
                for (Index c = 0; c <= r; ++c)
                    *product++ += low * offsets[c].half[0] + high * offsets[c].half[1];
            }
        }
        const auto total = [&](Index r, Index c) -> double {
            return simd::sum(products[r * (r + 1) / 2 + c]);
        };
        Moments moments{total(cols_, cols_) + 1e-10, Eigen::MatrixXd(cols_, cols_)};
        std::vector<double> shift(cols_);
        for (Index r = 0; r < cols_; ++r) {
            shift[r] = total(cols_, r) / moments.weight;
            model.means(j, r) += shift[r];
            for (Index c = 0; c <= r; ++c)
                moments.scatter(c, r) = moments.scatter(r, c) =
                    total(r, c) - moments.weight * shift[r] * shift[c];
        }
        return moments;
    }

    /// Each covariance leans on the pooled one, and that on a ball, as if by `cols + 2` more rows:
    /// with few rows for the columns the clusters stay round, as in k-means.
    void maximize(Run& run) {
        const Index block = std::max<Index>(
            1, clusters_ * rows_per_task(cols_ * cols_ / 4) / (tiles_.size() * tile_rows));
        run.for_blocks(clusters_, block, [&](Index first, Index last, int) {
            for (Index j = first; j < last; ++j) moments_[j] = gather(j);
        });
        const double prior = static_cast<double>(cols_ + 2);
        Eigen::MatrixXd pooled = Eigen::MatrixXd::Zero(cols_, cols_);
        for (const Moments& moments : moments_) pooled += moments.scatter;
        const double ball = std::max(pooled.trace() / (rows_ * static_cast<double>(cols_)), 1e-12);
        pooled.diagonal().array() += prior * ball;
        pooled /= rows_ + prior;
        // Float sums leave errors that a cluster flat in some direction must not go below.
        const auto regular = [&](Eigen::MatrixXd covariance) {
            covariance += floor_;
            covariance.diagonal().array() += 1e-4 * covariance.trace() / static_cast<double>(cols_);
            return whitener_of(covariance);
        };
        pooled_whitener = regular(pooled);
        model.whiteners.resize(clusters_ * cols_, cols_);
        model.log_peaks.resize(clusters_);
        for (Index j = 0; j < clusters_; ++j) {
            const Eigen::MatrixXd whitener =
                regular((moments_[j].scatter + prior * pooled) / (moments_[j].weight + prior));
            model.whiteners.middleRows(j * cols_, cols_) = whitener;
            model.log_peaks[j] = std::log(moments_[j].weight / rows_);
            for (Index c = 0; c < cols_; ++c) model.log_peaks[j] += std::log(whitener(c, c));
        }
    }

    Index cols_;
    Index clusters_;
    double rows_;
    Eigen::MatrixXd floor_;
    Tiles tiles_;
    std::vector<TileColumn> weights_;
    /// For each tile and cluster, the rows' weight in that cluster.
    std::vector<TileColumn> shares_;
    std::vector<Moments> moments_;
};

}  // namespace covey::automatic
