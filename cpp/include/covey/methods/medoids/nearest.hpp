// Each row's nearest and second-nearest medoid.
#pragma once

#include <covey/distance/dissimilarity.hpp>

namespace covey::medoids {

/// Searches work in float; what is reported and predicted is found in double.
template <class T>
struct Nearest {
    Labels labels;
    /// Each row's distance to its own medoid, and to the nearest other.
    std::vector<T> near;
    std::vector<T> second;

    explicit Nearest(Index rows) : labels(rows), near(rows), second(rows) {}

    void forget(Index first, Index count) {
        std::fill_n(&near[first], count, std::numeric_limits<T>::infinity());
        std::fill_n(&second[first], count, std::numeric_limits<T>::infinity());
    }

    /// Offers a medoid to `count` rows from `first` on. A tie goes to the earlier offer.
    [[gnu::always_inline]] void offer(Index medoid, const T* __restrict distances, Index first,
                                      Index count) {
        Label* __restrict own = &labels[first];
        T* __restrict nearest = &near[first];
        T* __restrict runner_up = &second[first];
        const auto label = static_cast<Label>(medoid);
        for (Index j = 0; j < count; ++j) {
            const T distance = distances[j];
            const T best = nearest[j];
            const T next = runner_up[j];
            const T farther = distance > best ? distance : best;
            const bool wins =
                std::is_same_v<T, float> ? distance < best : clearly_less(distance, best);
            own[j] += -static_cast<Label>(wins) & (label - own[j]);
            runner_up[j] = farther < next ? farther : next;
            nearest[j] = distance < best ? distance : best;
        }
    }
};

/// Gives each column of `from_medoids` its nearest row. Fitting and predicting both end here.
inline Nearest<double> nearest_medoids(const Dissimilarity& from_medoids, Run& run) {
    Nearest<double> found(from_medoids.cols());
    const Index block = rows_per_task(from_medoids.rows() * from_medoids.cost());
    run.for_blocks(from_medoids.cols(), block, [&](Index begin, Index end, int) {
        found.forget(begin, end - begin);
        for_each_tile(from_medoids, {0, from_medoids.rows()}, {begin, end}, [&](const Tile& tile) {
            for (Index r = 0; r < tile.rows; ++r) {
                found.offer(tile.first_row + r, tile.row(r), tile.first_col, tile.cols);
            }
        });
    });
    return found;
}

}  // namespace covey::medoids
