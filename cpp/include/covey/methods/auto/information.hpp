// The criterion for tables with categories, where density valleys mean nothing: there is a gap
// between any two levels. It is what the labels tell about the columns, less what the labels and
// the clusters' parameters cost (the integrated classification likelihood). Cutting along a single
// category tells exactly as much as it costs, so only groups that several columns agree on pay.
#pragma once

#include <covey/methods/auto/candidate.hpp>

namespace covey::automatic {

class Information {
public:
    Information(const Sample& sample, Run& run)
        : sample_(sample), total_(sample.points().total_weight()) {
        const auto evidence = static_cast<double>(std::min(sample.rows(), evidence_rows));
        price_ = std::log(evidence) / (2 * evidence);
        slots_ = sample.levels.maxCoeff() + 2;
        unlabelled_ = log_deviations(Labels(sample.rows()), 1, run);
    }

    /// In nats a row; 0 for one cluster.
    [[nodiscard]] double gain(const Candidate& candidate, Run& run) const {
        const Eigen::ArrayXd told =
            unlabelled_ - log_deviations(candidate.labels, candidate.clusters, run);
        return (told - parameters_cost(candidate, 1)).max(0.0).sum() +
               gain_in_categories(candidate);
    }

    /// The same if all that the numbers say is which of their `shapes` a row is in.
    [[nodiscard]] double gain_beside(const Candidate& candidate, const Candidate& shapes) const {
        return shared(candidate, shapes) + gain_in_categories(candidate);
    }

    /// Real columns depend on each other in endless small ways, so some further cut always pays a
    /// little. Over the root of the labels' entropy, a cut must earn half the average return.
    [[nodiscard]] double score(const Candidate& candidate, double gain) const {
        return round_to_bits(gain > 0 ? gain / std::sqrt(shared(candidate, candidate)) : gain);
    }

    /// What two candidates' labels tell about each other.
    [[nodiscard]] double shared(const Candidate& first, const Candidate& second) const {
        Matrix<double> counts = Matrix<double>::Zero(first.clusters, second.clusters);
        const Points<double> points = sample_.points();
        for (Index i = 0; i < points.rows; ++i)
            counts(first.labels[i], second.labels[i]) += points.weight(i);
        return mutual(counts);
    }

    [[nodiscard]] double gain_in_categories(const Candidate& candidate) const {
        return told_of_categories(candidate) - shared(candidate, candidate) -
               parameters_cost(candidate, 1);
    }

    /// A category that does not pay for its parameters is taken to be the same in all clusters.
    [[nodiscard]] double told_of_categories(const Candidate& candidate) const {
        const Points<double> points = sample_.points();
        const Index categories = sample_.levels.cols();
        Matrix<double> counts = Matrix<double>::Zero(candidate.clusters, categories * slots_);
        for (Index i = 0; i < points.rows; ++i) {
            double* const own = &counts(candidate.labels[i], 1);
            for (Index c = 0; c < categories; ++c)
                own[c * slots_ + sample_.levels(i, c)] += points.weight(i);
        }
        double gain = 0;
        for (Index c = 0; c < categories; ++c) {
            const Matrix<double> table = counts.middleCols(c * slots_ + 1, slots_ - 1);
            const Index levels = (table.colwise().sum().array() > 0).count();
            gain += std::max(
                0.0, mutual(table) - parameters_cost(candidate, std::max<Index>(levels - 1, 0)));
        }
        return gain;
    }

private:
    [[nodiscard]] double parameters_cost(const Candidate& candidate, Index each) const {
        return price_ * static_cast<double>((candidate.clusters - 1) * each);
    }

    /// The mutual information in a table of weights, for a row of the sample.
    [[nodiscard]] double mutual(const Matrix<double>& counts) const {
        const Eigen::RowVectorXd usual = counts.colwise().sum() / counts.sum();
        double sum = 0;
        for (Index j = 0; j < counts.rows(); ++j) {
            const double own = counts.row(j).sum();
            for (Index c = 0; c < counts.cols(); ++c) {
                if (counts(j, c) > 0)
                    sum += counts(j, c) * std::log(counts(j, c) / (own * usual[c]));
            }
        }
        return sum / total_;
    }

    /// Of each number around its cluster's mean, given the numbers before it.
    [[nodiscard]] Eigen::ArrayXd log_deviations(const Labels& labels, Index clusters,
                                                Run& run) const {
        const Points<double> points = sample_.points();
        const Matrix<double> means = cluster_means(points, labels, clusters, run);
        Matrix<double> residuals(points.cols, points.rows);
        // Strays are reined in, or fencing them off would pay.
        const std::vector<double> errors = squared_errors(points, means, labels, run);
        const double cap = 4 * trimming_point(errors, points.weights);
        for (Index i = 0; i < points.rows; ++i) {
            const double share =
                points.weight(i) / total_ * (errors[i] > cap ? cap / errors[i] : 1);
            residuals.col(i) =
                (sample_.coordinates.row(i) - means.row(labels[i])).transpose() * std::sqrt(share);
        }
        Matrix<double> covariance = project(residuals, residuals, run) + sample_.rounding;
        covariance.diagonal().array() += 1e-3 * sample_.coordinates.squaredNorm() /
                                             static_cast<double>(sample_.coordinates.size()) +
                                         1e-300;
        Matrix<double> whitener(points.cols, points.cols);
        write_whitener(covariance, whitener);
        return -whitener.diagonal().array().log();
    }

    const Sample& sample_;
    double total_;
    /// Of one parameter.
    double price_;
    /// The most levels in a category, and one for the holes.
    Index slots_;
    Eigen::ArrayXd unlabelled_;
};

}  // namespace covey::automatic
