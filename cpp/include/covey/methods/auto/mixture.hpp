// Fitting Gaussians, and each one's shares of the categories' levels, by expectation-maximisation.
#pragma once

#include <covey/methods/auto/sample.hpp>

namespace covey::automatic {

/// The lower triangular map that turns `covariance` into the identity. It grows the inverse of the
/// Cholesky factor row by row, which for a few columns is far quicker than factoring and solving.
inline void write_whitener(const Matrix<double>& covariance, Eigen::Ref<Matrix<double>> whitener) {
    whitener.setZero();
    for (Index r = 0; r < covariance.rows(); ++r) {
        double* const row = &whitener(r, 0);
        double left = covariance(r, r);
        row[r] = 1;
        for (Index earlier = 0; earlier < r; ++earlier) {
            const double along =
                whitener.row(earlier).head(earlier + 1).dot(covariance.row(r).head(earlier + 1));
            left -= along * along;
            for (Index c = 0; c <= earlier; ++c) row[c] -= along * whitener(earlier, c);
        }
        whitener.row(r).head(r + 1) /= std::sqrt(left);
    }
}

class Mixture {
public:
    /// Tolerances, in nats a row: for comparing starts, and for the end.
    static constexpr double rough = 1e-2;
    static constexpr double settled = 1e-3;

    Gaussians model;
    /// The mean log density of a row.
    double likelihood = -infinity;

    /// No cluster of `labels` may be empty. With `shared`, all clusters have the same covariance.
    Mixture(const Sample& sample, const Labels& labels, Index clusters, bool shared = false)
        : sample_(&sample),
          cols_(sample.coordinates.cols()),
          clusters_(clusters),
          rows_(static_cast<double>(sample.rows())),
          shared_(shared),
          moments_(clusters) {
        // With rows sorted by cluster, most tiles concern few clusters and the rest are skipped.
        std::vector<Index> next(clusters + 1);
        for (const Label label : labels) ++next[label + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        std::vector<Index> order(sample.rows());
        for (Index i = 0; i < sample.rows(); ++i) order[next[labels[i]]++] = i;

        const Points<double> points = sample.points();
        tiles_.pack(points_of(copy_rows(points, order)), Frame(cols_));
        if (sample.has_categories()) levels_ = sample.levels(order, Eigen::all);
        weights_.resize(tiles_.size());
        shares_.resize(tiles_.size() * clusters);
        const double per_mean = rows_ / points.total_weight();
        model.means.resize(clusters, cols_);
        for (Index place = 0; place < points.rows; ++place) {
            const Index t = place / tile_rows;
            const auto r = static_cast<int>(place % tile_rows);
            weights_[t].set(r, static_cast<float>(points.weight(order[place]) * per_mean));
            shares_[t * clusters + labels[order[place]]].set(r, weights_[t][r]);
        }
        // Moments are summed in float, around a point near the cluster.
        for (Index j = 0; j < clusters; ++j)
            model.means.row(j) = sample.coordinates.row(order[std::max<Index>(next[j] - 1, 0)]);
        for (Index j = 0; j < clusters; ++j) gather(j);
    }

    /// Iterates until a step gains less than `tolerance`. It can be called again to go on.
    void fit(double tolerance, Run& run) {
        constexpr int most_iterations = 40;
        while (iterations_ < most_iterations && gain_ >= tolerance) {
            maximize(run);
            const double before = std::exchange(likelihood, expect(run));
            gain_ = run.stopped() ? 0 : likelihood - before;
            ++iterations_;
        }
    }

    /// Makes the clusters round on average.
    [[nodiscard]] Matrix<double> pooled_whitener() const {
        Matrix<double> whitener(cols_, cols_);
        Matrix<double> covariance = pooled_;
        write_whitener(regular(covariance), whitener);
        return whitener;
    }

private:
    struct Moments {
        double weight = 0;
        Matrix<double> scatter;
        std::vector<TileColumn> offsets;
        std::vector<simd::Floats> products;
    };

    /// Shares out each row's weight among the clusters, and returns the likelihood.
    double expect(Run& run) {
        const Index cost = clusters_ * (cols_ * cols_ + levels_.cols() + 32) / 4;
        return run.sum_blocks(
                   tiles_.size(), rows_per_task(cost) / tile_rows,
                   [&](Index begin, Index end) {
                       GaussianScorer scorer(model, points_of(levels_));
                       double total = 0;
                       for (Index t = begin; t < end; ++t) {
                           TileColumn* const shares = &shares_[t * clusters_];
                           scorer.score(tiles_, t, shares);
                           for (int h = 0; h < 2; ++h) {
                               simd::Floats best = shares[0].half[h];
                               for (Index j = 1; j < clusters_; ++j)
                                   best = simd::max(shares[j].half[h], best);
                               simd::Floats sum{};
                               for (Index j = 0; j < clusters_; ++j)
                                   sum += shares[j].half[h] = fading_exp(shares[j].half[h] - best);
                               const simd::Floats part = weights_[t].half[h] / sum;
                               for (Index j = 0; j < clusters_; ++j) shares[j].half[h] *= part;
                               total += simd::sum(weights_[t].half[h] * (best + small_log(sum)));
                           }
                       }
                       return total;
                   }) /
               rows_;
    }

    /// exp(x) for x <= 0, as (1 + x / 1024)^1024, and exactly 0 where it hardly matters.
    static simd::Floats fading_exp(simd::Floats x) {
        const auto matters = x > -10;
        if (simd::set_lanes(matters) == 0) return simd::Floats{};
        auto power = matters ? 1 + x * (1.0F / 1024) : simd::Floats{};
        for (int doubling = 0; doubling < 10; ++doubling) power *= power;
        return power;
    }

    /// log(x) for x from 1 to a few dozen, as 8 artanh((y - 1) / (y + 1)) with y the fourth root.
    static simd::Floats small_log(simd::Floats x) {
        const auto root = simd::sqrt(simd::sqrt(x));
        const auto t = (root - 1) / (root + 1);
        return t * (8 + t * t * (8.0F / 3 + t * t * 1.6F));
    }

    /// Moves cluster j's mean and notes its weight and scatter.
    void gather(Index j) {
        auto& [weight, scatter, offsets, products] = moments_[j];
        // The last column is 1, so that the products include the weight and the mean.
        offsets.assign(cols_ + 1, TileColumn{{simd::broadcast(1.0F), simd::broadcast(1.0F)}});
        products.assign((cols_ + 1) * (cols_ + 2) / 2, simd::Floats{});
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
        const simd::Floats* const sums = &products[cols_ * (cols_ + 1) / 2];
        weight = simd::sum(sums[cols_]) + 1e-10;
        scatter.resize(cols_, cols_);
        Eigen::RowVectorXd shift(cols_);
        const simd::Floats* product = products.data();
        for (Index r = 0; r < cols_; ++r) {
            shift[r] = simd::sum(sums[r]) / weight;
            for (Index c = 0; c <= r; ++c)
                scatter(c, r) = scatter(r, c) =
                    simd::sum(*product++) - weight * shift[r] * shift[c];
        }
        model.means.row(j) += shift;
    }

    /// Float sums leave errors that a cluster flat in some direction must not go below.
    const Matrix<double>& regular(Matrix<double>& covariance) const {
        covariance += sample_->rounding;
        covariance.diagonal().array() += 1e-4 * covariance.trace() / static_cast<double>(cols_);
        return covariance;
    }

    /// Each covariance leans on the pooled one, and that on a ball, as if by `cols + 2` more rows:
    /// with few rows for the columns the clusters stay round, as in k-means.
    void maximize(Run& run) {
        const Index block = std::max<Index>(
            1, clusters_ * rows_per_task(cols_ * cols_ / 4) / (tiles_.size() * tile_rows));
        run.for_blocks(clusters_, block, [&](Index first, Index last, int) {
            for (Index j = first; j < last; ++j) gather(j);
        });
        auto prior = static_cast<double>(cols_ + 2);
        pooled_.setZero(cols_, cols_);
        for (const Moments& moments : moments_) pooled_ += moments.scatter;
        const double ball = std::max(pooled_.trace() / (rows_ * static_cast<double>(cols_)), 1e-12);
        pooled_.diagonal().array() += prior * ball;
        pooled_ /= rows_ + prior;
        if (levels_.size() > 0) {
            share_levels();
            // Free covariances would outvote the categories with the quirks of a few numbers, so
            // they lean harder, and on correlations that are halved.
            prior += 100;
            const Eigen::VectorXd variances = pooled_.diagonal();
            if (!shared_) pooled_ /= 2;
            pooled_.diagonal() = variances;
        }
        model.whiteners.resize(clusters_ * cols_, cols_);
        model.log_peaks.resize(clusters_);
        for (Index j = 0; j < clusters_; ++j) {
            Matrix<double>& scatter = moments_[j].scatter;
            if (shared_) {
                scatter = pooled_;
            } else {
                scatter = (scatter + prior * pooled_) / (moments_[j].weight + prior);
            }
            auto whitener = model.whiteners.middleRows(j * cols_, cols_);
            write_whitener(regular(scatter), whitener);
            model.log_peaks[j] =
                std::log(moments_[j].weight / rows_) + whitener.diagonal().array().log().sum();
        }
    }

    /// The weight of each level in each cluster.
    [[nodiscard]] Matrix<double> count_levels() const {
        LevelTable counts(points_of(levels_), levels_.cols() * (levels_.maxCoeff() + 2), clusters_);
        for (Index half = 0; half < 2 * tiles_.size(); ++half) {
            for (Index j = 0; j < clusters_; j += tile_lanes) {
                simd::Square shares{};
                for (Index lane = 0; lane < std::min<Index>(tile_lanes, clusters_ - j); ++lane)
                    shares[lane] = shares_[half / 2 * clusters_ + j + lane].half[half % 2];
                simd::transpose(shares);
                for (int lane = 0; lane < tile_lanes; ++lane) {
                    counts.for_levels_of(half * tile_lanes + lane, [&](float* sums) {
                        simd::store(sums + j, simd::load(sums + j) + shares[lane]);
                    });
                }
            }
        }
        return counts.values.leftCols(clusters_).cast<double>();
    }

    /// A cluster's shares lean on the table's, as if by two more rows.
    void share_levels() {
        constexpr double prior = 2;
        const Matrix<double> counts = count_levels();
        const Index slots = counts.rows() / levels_.cols();
        model.level_logs.setZero(counts.rows(), clusters_);
        Eigen::RowVectorXd known;
        for (Index first = 1; first < counts.rows(); first += slots) {
            known = counts.middleRows(first, slots - 1).colwise().sum();
            for (Index level = first; level < first + slots - 1; ++level) {
                const double usual = counts.row(level).sum() / known.sum();
                if (!(usual > 0)) continue;
                model.level_logs.row(level) =
                    ((counts.row(level).array() / usual + prior) / (known.array() + prior)).log();
            }
        }
    }

    const Sample* sample_;
    Index cols_;
    Index clusters_;
    double rows_;
    bool shared_;
    int iterations_ = 0;
    double gain_ = infinity;
    Tiles tiles_;
    Matrix<std::int8_t> levels_;
    std::vector<TileColumn> weights_;
    /// For each tile and cluster, the rows' weight in that cluster.
    std::vector<TileColumn> shares_;
    std::vector<Moments> moments_;
    Matrix<double> pooled_;
};

}  // namespace covey::automatic
