// Labelling all rows with their nearest centres.
#pragma once

#include <numeric>

#include <covey/kmeans/finder.hpp>

namespace covey {

/// Rows per task of a nearest-centre pass: long enough that tiles stay full when most are skipped.
inline Index rows_per_search(Index cols, Index centers) {
    return rows_per_task(cols * (centers + 32) / 64);
}

/// Labels the same rows for one set of centres after another.
template <class T>
class Labeller {
public:
    Labeller(const PreparedPoints<T>& prepared, Run& run)
        : prepared_(&prepared), run_(&run), finders_(run.threads(), NearestFinder<T>(prepared)) {}

    void label(const Matrix<double>& centers, Labels& labels) {
        const Points<T>& points = prepared_->points;
        labels.resize(points.rows);
        prepared_->prepare(panel_, centers);
        const auto search = [&](Index begin, Index end, int worker) {
            auto& finder = finders_[worker];
            finder.ids.resize(end - begin);
            std::iota(finder.ids.begin(), finder.ids.end(), static_cast<Label>(begin));
            finder.for_each(finder.ids, centers, panel_,
                            [&](Label i, Label label, float, float) { labels[i] = label; });
        };
        run_->for_blocks(points.rows, rows_per_search(points.cols, centers.rows()), search);
    }

private:
    const PreparedPoints<T>* prepared_;
    Run* run_;
    CenterPanel panel_;
    std::vector<NearestFinder<T>> finders_;
};

template <class T>
Labels nearest_centers(const Points<T>& points, const Matrix<double>& centers, Run& run) {
    require(centers.rows() > 0 && centers.cols() == points.cols,
            "there must be centres, with as many columns as the points");
    const PreparedPoints prepared(points);
    Labels labels = large_vector<Label>(points.rows);
    Labeller<T>(prepared, run).label(centers, labels);
    return labels;
}

struct Assignment {
    Labels labels;
    double inertia = 0;
};

template <class T>
Assignment assign(const Points<T>& points, const Matrix<double>& centers, Run& run) {
    Assignment result{.labels = nearest_centers(points, centers, run)};
    result.inertia = sum_of_squares(points, centers, result.labels, run);
    return result;
}

}  // namespace covey
