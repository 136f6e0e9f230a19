// The clusters' means and the rows' distances to them.
#pragma once

#include <covey/index/groups.hpp>
#include <covey/support/simd.hpp>

namespace covey {

/// The means of the clusters that have any weight, in the order of their labels.
struct Centroids {
    Matrix<double> means;
    std::vector<double> totals;
    /// For each label, its row of `means`, or -1.
    Indices row_of;

    [[nodiscard]] Index count() const { return means.rows(); }
    [[nodiscard]] double separation(Index a, Index b) const {
        return (means.row(a) - means.row(b)).norm();
    }
};

/// The sum of the `rows` x `cols` matrices that `add(part, begin, end)` makes of blocks of points.
template <class T>
Matrix<double> sum_over_points(const Points<T>& points, Index rows, Index cols, Run& run,
                               FunctionRef<void(Matrix<double>&, Index, Index)> add) {
    const Index block = std::max({rows_per_task(points.cols), 8 * rows, points.rows / 256});
    std::vector<Matrix<double>> parts((points.rows + block - 1) / block);
    run.for_blocks(points.rows, block, [&](Index begin, Index end, int) {
        add(parts[begin / block].setZero(rows, cols), begin, end);
    });
    for (std::size_t i = 1; i < parts.size(); ++i) parts[0] += parts[i];
    return std::move(parts[0]);
}

template <class T>
Centroids find_centroids(const Points<T>& points, LabelSpan labels, Run& run) {
    require(std::ssize(labels) == points.rows, "there must be one label for each row");
    const Index clusters = count_clusters(labels);
    const Index cols = points.cols;
    // Sums are taken from a member, so that an offset costs no precision and equal rows give
    // exactly their value.
    std::vector<const T*> members(clusters);
    for (Index i = 0, found = 0; i < points.rows && found < clusters; ++i) {
        if (members[labels[i]] != nullptr || points.weight(i) == 0) continue;
        members[labels[i]] = points.row(i);
        ++found;
    }
    const auto add = [&](Matrix<double>& part, Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            const double weight = points.weight(i);
            if (weight == 0) continue;
            const T* row = points.row(i);
            const T* member = members[labels[i]];
            double* sum = &part(labels[i], 0);
            for (Index j = 0; j < cols; ++j) sum[j] += weight * (double{row[j]} - member[j]);
            sum[cols] += weight;
        }
    };
    const Matrix<double> sums = sum_over_points(points, clusters, cols + 1, run, add);
    require(sums.allFinite(), "the points contain NaN or infinity");

    Centroids centroids{
        Matrix<double>(clusters - std::ranges::count(members, nullptr), cols), {}, {}};
    for (Index c = 0; c < clusters; ++c) {
        const Index row = std::ssize(centroids.totals);
        centroids.row_of.push_back(members[c] == nullptr ? -1 : row);
        if (members[c] == nullptr) continue;
        centroids.totals.push_back(sums(c, cols));
        for (Index j = 0; j < cols; ++j) {
            centroids.means(row, j) = members[c][j] + sums(c, j) / sums(c, cols);
        }
    }
    require(centroids.count() >= 2, "an index needs at least two clusters");
    return centroids;
}

template <class T>
double squared_distance_to(const T* row, const double* mean, Index cols) {
    constexpr Index lanes = simd::lanes<double>;
    simd::Doubles sums{};
    Index j = 0;
    for (; j + lanes <= cols; j += lanes) {
        const simd::Doubles gap = simd::load_doubles(row + j) - simd::load(mean + j);
        sums += gap * gap;
    }
    double sum = j > 0 ? simd::sum(sums) : 0;
    for (; j < cols; ++j) sum += (row[j] - mean[j]) * (row[j] - mean[j]);
    return sum;
}

/// For each cluster, the weighted sum of its rows' distances to its mean, to the power 1 or 2.
template <class T>
std::vector<double> scatter(const Points<T>& points, LabelSpan labels, const Centroids& centroids,
                            int power, Run& run) {
    const auto add = [&](Matrix<double>& part, Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            if (points.weight(i) == 0) continue;
            const Index c = centroids.row_of[labels[i]];
            const double square =
                squared_distance_to(points.row(i), &centroids.means(c, 0), points.cols);
            part(c, 0) += points.weight(i) * (power == 2 ? square : std::sqrt(square));
        }
    };
    const Matrix<double> sums = sum_over_points(points, centroids.count(), 1, run, add);
    return {sums.data(), sums.data() + sums.size()};
}

}  // namespace covey
