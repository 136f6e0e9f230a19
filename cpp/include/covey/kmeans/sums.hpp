// Running sums of each cluster's rows, from which its mean follows.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include <covey/support/run.hpp>
#include <covey/support/simd.hpp>

namespace covey {

struct ClusterSums {
    /// Rows are summed relative to this, so that a large offset costs no precision.
    std::vector<double> origin;
    Matrix<double> sums;
    std::vector<double> weights;
    /// Rows of positive weight.
    std::vector<Index> counts;
    /// The largest that each cluster's sums have been, which sets the size of their rounding
    /// errors.
    std::vector<double> peaks;

    ClusterSums() = default;
    ClusterSums(Index clusters, std::vector<double> origin_of_rows)
        : origin(std::move(origin_of_rows)),
          sums(Matrix<double>::Zero(clusters, std::ssize(origin))),
          weights(clusters),
          counts(clusters),
          peaks(clusters) {}

    /// A negative weight takes the row out again.
    template <class T>
    [[gnu::always_inline]] void add(Label cluster, const T* __restrict row, double weight) {
        const Index cols = sums.cols();
        double* __restrict sum = &sums(cluster, 0);
        const double* __restrict shift = origin.data();
        constexpr Index step = simd::lanes<double>;
        Index c = 0;
        for (; c + step <= cols; c += step) {
            const auto shifted = simd::load_doubles(row + c) - simd::load(shift + c);
            simd::store(sum + c, simd::load(sum + c) + weight * shifted);
        }
        // The fixed bound lets the compiler unroll instead of vectorising a loop this short.
        for (Index rest = 1; rest < step && c < cols; ++rest, ++c) {
            sum[c] += weight * (static_cast<double>(row[c]) - shift[c]);
        }
        weights[cluster] += weight;
        counts[cluster] += static_cast<int>(weight > 0) - static_cast<int>(weight < 0);
    }

    template <class T>
    void move(const T* row, double weight, Label from, Label to) {
        add(from, row, -weight);
        add(to, row, weight);
    }

    /// Sums all rows afresh, but for the `excluded` ones.
    template <class T>
    void rebuild(const Points<T>& points, const Labels& labels, Run& run,
                 const Mask& excluded = {}) {
        *this = ClusterSums(sums.rows(), std::move(origin));
        add_in_parts(points.rows, points.rows, run, [&](ClusterSums& part, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                if (excluded.empty() || excluded[i] == 0) {
                    part.add(labels[i], points.row(i), points.weight(i));
                }
            }
        });
    }

    /// Spreads `count` items, which add about `rows` rows in all, over partial sums, and adds those
    /// up. Their number is fixed, and so are the order of additions and the result.
    void add_in_parts(Index count, Index rows, Run& run,
                      FunctionRef<void(ClusterSums&, Index, Index)> add_items) {
        constexpr Index most_parts = 32;
        const Index least_rows = std::max(rows_per_task(16 * sums.cols()), 32 * sums.rows());
        const auto part_count = static_cast<Index>(
            std::bit_floor<std::size_t>(std::clamp<Index>(rows / least_rows, 1, most_parts)));
        if (part_count == 1) {
            add_items(*this, 0, count);
            return;
        }
        std::vector<ClusterSums> parts(part_count);
        run.parallel_for(part_count, [&](Index p, int) {
            // Made by its own thread, so that it shares no cache line with another part.
            ClusterSums part(sums.rows(), origin);
            add_items(part, count * p / part_count, count * (p + 1) / part_count);
            parts[p] = std::move(part);
        });
        for (const ClusterSums& part : parts) {
            sums += part.sums;
            for (Index j = 0; j < sums.rows(); ++j) {
                weights[j] += part.weights[j];
                counts[j] += part.counts[j];
            }
        }
    }

    /// Whether rows so heavy or so far out have left a cluster that what remains has lost
    /// precision. Ask after each batch of changes. `unit` is the length of a typical row.
    bool worn(double unit) {
        bool any = false;
        for (Index j = 0; j < sums.rows(); ++j) {
            const double size = sums.row(j).cwiseAbs().maxCoeff() + unit * weights[j];
            peaks[j] = std::max(peaks[j], size);
            any = any || (counts[j] > 0 && peaks[j] > 1e5 * size);
        }
        return any;
    }

    [[nodiscard]] bool any_empty() const { return std::ranges::find(counts, 0) != counts.end(); }

    /// An empty cluster's centre is left as it is.
    void write_mean(Index cluster, Matrix<double>& centers) const {
        if (counts[cluster] == 0) return;
        for (Index c = 0; c < sums.cols(); ++c) {
            centers(cluster, c) = origin[c] + sums(cluster, c) / weights[cluster];
        }
    }

    void write_means(Matrix<double>& centers) const {
        for (Index j = 0; j < sums.rows(); ++j) write_mean(j, centers);
    }
};

template <class T>
ClusterSums cluster_sums(const Points<T>& points, const Labels& labels, Index clusters, Run& run) {
    ClusterSums sums(clusters, {points.row(0), points.row(0) + points.cols});
    sums.rebuild(points, labels, run);
    return sums;
}

/// The weighted mean of each cluster; that of an empty one is zero.
template <class T>
Matrix<double> cluster_means(const Points<T>& points, const Labels& labels, Index clusters,
                             Run& run) {
    Matrix<double> means = Matrix<double>::Zero(clusters, points.cols);
    cluster_sums(points, labels, clusters, run).write_means(means);
    return means;
}

}  // namespace covey
