// The internal indices of a labelled matrix, under Euclidean distance.
#pragma once

#include <covey/distance/metrics/euclidean.hpp>
#include <covey/index/indices.hpp>
#include <covey/support/finite.hpp>

namespace covey {

struct ScoreOptions {
    Weights weights = {};
    Control control = {};
};

template <class Entry>
concept HasMeans =
    requires(const Points<double>& points, Run& run) { Entry::of_means(points, {}, 1, run); };

/// `Score<Entry>{}(matrix, labels)` is any of the `InternalIndices`.
template <class Entry>
struct Score {
    template <class Derived>
    double operator()(const Eigen::MatrixBase<Derived>& matrix, LabelSpan labels,
                      const ScoreOptions& options = {}) const {
        return run_checked(matrix, options, [&](const auto& points, Run& run) {
            if constexpr (HasMeans<Entry>) {
                return Entry::of_means(points, labels, 1, run);
            } else {
                const Eigen::Ref<const Matrix<double>> numbers =
                    points.matrix().template cast<double>();
                const Table table{.numbers = numbers};
                const auto distances = table_distance<Euclidean>(table, table, {}, run);
                return Entry::score({*distances, labels, points.weights}, run);
            }
        });
    }
};

inline constexpr Score<Silhouette> silhouette_score;
inline constexpr Score<DaviesBouldin> davies_bouldin_score;
inline constexpr Score<CalinskiHarabasz> calinski_harabasz_score;
inline constexpr Score<Dunn> dunn_score;
inline constexpr Score<Cs> cs_score;

}  // namespace covey
