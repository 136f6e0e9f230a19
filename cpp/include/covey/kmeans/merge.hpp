// Fewer centres: merging neighbours, or dropping some.
#pragma once

#include <covey/kmeans/assigner.hpp>

namespace covey {

inline Matrix<double> without_centers(const Matrix<double>& centers, const Mask& dropped) {
    Matrix<double> kept(std::ranges::count(dropped, 0), centers.cols());
    for (Index j = 0, place = 0; j < centers.rows(); ++j) {
        if (dropped[j] == 0) kept.row(place++) = centers.row(j);
    }
    return kept;
}

/// Moves centre `a` to the mean of clusters `a` and `b`.
inline void absorb(Matrix<double>& centers, std::span<const double> weights, Index a, Index b) {
    const double both = weights[a] + weights[b];
    if (both > 0) centers.row(a) += (centers.row(b) - centers.row(a)) * (weights[b] / both);
}

/// The centres after merging up to `count` disjoint pairs, those first that add least to the sum
/// of squares (Ward's cost).
inline Matrix<double> merge_cheapest(const Partition& state, Index count) {
    struct Pair {
        double cost = infinity;
        Index a = 0;
        Index b = 0;
    };
    const std::vector<double>& weights = state.sums.weights;
    Matrix<double> centers = state.centers;
    std::vector<Pair> pairs(state.clusters());
    for (Index a = 0; a < state.clusters(); ++a) {
        for (Index b = 0; b < a; ++b) {
            const double cost = squared_distance(&centers(a, 0), &centers(b, 0), centers.cols()) *
                                weights[a] * weights[b] / (weights[a] + weights[b] + 1e-300);
            if (cost < pairs[a].cost) pairs[a] = {cost, b, a};
            if (cost < pairs[b].cost) pairs[b] = {cost, b, a};
        }
    }
    std::ranges::stable_sort(pairs, {}, &Pair::cost);
    Mask touched(state.clusters());
    Mask dropped(state.clusters());
    // A mutual pair is listed twice. Looking no further keeps a dear merge from slipping in.
    for (const Pair& pair : std::span(pairs).first(std::min(2 * count, state.clusters()))) {
        if (count == 0 || touched[pair.a] != 0 || touched[pair.b] != 0) continue;
        absorb(centers, weights, pair.a, pair.b);
        touched[pair.a] = touched[pair.b] = dropped[pair.b] = 1;
        --count;
    }
    return without_centers(centers, dropped);
}

}  // namespace covey
