// The criterion for tables with categories, where density valleys mean nothing: there is a gap
// between any two levels. It is what the labels tell about the columns, less what the labels and
// the clusters' parameters cost (the integrated classification likelihood). Cutting along a single
// category tells exactly as much as it costs, so only groups that several columns agree on pay.
#pragma once

#include <covey/methods/auto/candidate.hpp>
#include <covey/methods/auto/options.hpp>

namespace covey::automatic {

class Information {
public:
    Information(const Sketch& sketch, const AutoOptions& options, Run& run)
        : weights_(sketch.summary.weights),
          levels_(sketch.coordinates.rows(), options.levels.cols) {
        for (Index i = 0; i < levels_.rows(); ++i)
            levels_.row(i) = options.levels.matrix().row(sketch.summary.source[i]);
        const Index numbers = options.numbers;
        if (numbers > 0) {
            Random random(options.seed);
            // Half the usual variance: this only has to keep tied values from being infinitely
            // dense.
            const Eigen::RowVectorXd steps = sketch.steps.head(numbers) / std::numbers::sqrt2;
            numbers_ = smear(sketch.summary.rows.leftCols(numbers), steps, random, run);
            numbers_ = (numbers_.rowwise() - sketch.projection.mean.head(numbers)) *
                       sketch.projection.scale;
            numbers_ = project(
                numbers_,
                principal_axes(numbers_, weights_, sketch.coordinates.cols(), random, run), run);
        }
        unlabelled_ = description(Labels(levels_.rows()), 1, run);
    }

    /// In nats a row; 0 for one cluster.
    [[nodiscard]] double score(const Candidate& candidate, Run& run) const {
        return unlabelled_ - description(candidate.labels, candidate.clusters, run);
    }

    /// Real columns depend on each other in endless small ways, so some further cut always pays a
    /// little. From now on a cut must earn a third of the average return of `finest`.
    void raise_price(const Candidate& finest) {
        const double entropy = entropy_sum(sizes(finest.labels, finest.clusters)) /
                               points_of(levels_, weights_).total_weight();
        if (finest.score > 0) label_price_ += finest.score / entropy / 3;
    }

private:
    [[nodiscard]] std::vector<double> sizes(const Labels& labels, Index clusters) const {
        std::vector<double> counts(clusters);
        for (Index i = 0; i < levels_.rows(); ++i)
            counts[labels[i]] += weights_.empty() ? 1 : weights_[i];
        return counts;
    }

    static double entropy_sum(std::span<const double> counts) {
        const double total = std::reduce(counts.begin(), counts.end());
        double sum = 0;
        for (const double count : counts) sum += count > 0 ? count * std::log(total / count) : 0;
        return sum;
    }

    /// The length of a row's description: its label, then its columns given the label.
    [[nodiscard]] double description(const Labels& labels, Index clusters, Run& run) const {
        const Points<std::int8_t> rows = points_of(levels_, weights_);
        const double total = rows.total_weight();
        std::vector<double> counts = sizes(labels, clusters);
        double length = label_price_ * entropy_sum(counts);
        Index parameters = 1 + numbers_.cols();
        for (Index c = 0; c < rows.cols; ++c) {
            const Index width = std::max<Index>(1, levels_.col(c).maxCoeff() + 1);
            counts.assign(clusters * width, 0);
            for (Index i = 0; i < rows.rows; ++i) {
                if (levels_(i, c) >= 0) counts[labels[i] * width + levels_(i, c)] += rows.weight(i);
            }
            for (Index j = 0; j < clusters; ++j)
                length += entropy_sum(std::span(counts).subspan(j * width, width));
            parameters += width - 1;
        }
        // With enough rows every quirk is significant, so a cluster must pay within this many.
        const double evidence = std::min(static_cast<double>(rows.rows), 2000.0);
        const double price =
            static_cast<double>(clusters * parameters) * std::log(evidence) / (2 * evidence);
        return length / total + log_volume(labels, clusters, run) + price;
    }

    /// Of the numbers around their clusters' means, with one covariance for all.
    [[nodiscard]] double log_volume(const Labels& labels, Index clusters, Run& run) const {
        if (numbers_.size() == 0) return 0;
        const Points<double> points = points_of(numbers_, weights_);
        const Matrix<double> means = cluster_means(points, labels, clusters, run);
        Matrix<double> residuals(points.cols, points.rows);
        const double total = points.total_weight();
        // Strays are reined in, or fencing them off would pay.
        const std::vector<double> errors = squared_errors(points, means, labels, run);
        const double cap = 4 * trimming_point(errors, weights_);
        for (Index i = 0; i < points.rows; ++i) {
            const double share = points.weight(i) / total * (errors[i] > cap ? cap / errors[i] : 1);
            residuals.col(i) =
                (numbers_.row(i) - means.row(labels[i])).transpose() * std::sqrt(share);
        }
        Eigen::MatrixXd covariance = project(residuals, residuals, run);
        covariance.diagonal().array() +=
            1e-3 * numbers_.squaredNorm() / static_cast<double>(numbers_.size()) + 1e-300;
        return -whitener_of(covariance).diagonal().array().log().sum();
    }

    Weights weights_;
    Matrix<std::int8_t> levels_;
    Matrix<double> numbers_;
    double label_price_ = 1;
    double unlabelled_ = 0;
};

}  // namespace covey::automatic
