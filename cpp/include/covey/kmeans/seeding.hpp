// Greedy k-means++: each centre is the best of several rows drawn by squared distance.
#pragma once

#include <covey/distance/tile_scores.hpp>
#include <covey/support/quantile.hpp>
#include <covey/support/random.hpp>

namespace covey {

/// Running totals of the rows' weights, for `Random::draw`.
template <class T>
std::vector<double> running_weights(const Points<T>& points) {
    std::vector<double> totals(points.rows);
    double total = 0;
    for (Index i = 0; i < points.rows; ++i) totals[i] = total += points.weight(i);
    return totals;
}

template <class T>
Matrix<double> copy_rows(const Points<T>& points, std::span<const Index> rows) {
    Matrix<double> copy(std::ssize(rows), points.cols);
    for (Index j = 0; j < copy.rows(); ++j)
        std::copy_n(points.row(rows[j]), points.cols, &copy(j, 0));
    return copy;
}

/// `count` different rows, drawn by weight (Efraimidis and Spirakis' exponential keys).
template <class T>
Matrix<double> random_centers(const Points<T>& points, Index count, Random& random) {
    if (points.weights.empty()) return copy_rows(points, random.distinct(count, points.rows));
    std::vector<double> keys(points.rows);
    for (Index i = 0; i < points.rows; ++i)
        keys[i] = points.weight(i) / (1e-300 - std::log(1 - random.uniform()));
    std::vector<Index> order(points.rows);
    std::iota(order.begin(), order.end(), Index{0});
    std::ranges::partial_sort(order, order.begin() + count,
                              [&](Index a, Index b) { return keys[a] > keys[b]; });
    return copy_rows(points, std::span(order).first(count));
}

struct SeedingOptions {
    /// Rows tried for each centre; 0 takes about twice scikit-learn's 2 + ln k.
    Index trials = 0;
    /// The share of the weight whose distances are capped, so that outliers attract no centre.
    double trimmed = 0;
};

/// Holds a float copy of the rows, so give it a summary of a large table.
class Seeder {
public:
    template <class T>
    explicit Seeder(const Points<T>& points) : rows_(points.rows), cols_(points.cols) {
        tiles_.pack(points, Frame(points));
        weights_.resize(tiles_.size());
        const double mean = points.total_weight() / static_cast<double>(rows_);
        for (Index i = 0; i < rows_; ++i) {
            weights_[i / tile_rows].set(static_cast<int>(i % tile_rows),
                                        static_cast<float>(points.weight(i) / mean));
        }
    }

    /// The chosen rows, in order. With fewer distinct rows than `count`, some repeat.
    std::vector<Index> choose(Index count, SeedingOptions options, Random& random, Run& run) const {
        if (options.trials == 0) options.trials = 4 * (1 + std::lround(std::log(count) / 2));
        // Equal distances make the first draw go by weight alone.
        const auto one = simd::broadcast(1.0F);
        std::vector<TileColumn> nearest(tiles_.size(), TileColumn{{one, one}});
        std::vector<double> totals;
        std::vector<Index> chosen;
        std::vector<Index> trials(options.trials);
        while (std::ssize(chosen) < count) {
            const bool first = chosen.empty();
            // Out of time, the rest are drawn from the distances as they stand.
            const bool hurried = !first && run.stopped();
            const float cap = options.trimmed > 0 && !first && !hurried
                                  ? quantile(nearest, 1 - options.trimmed)
                                  : far;
            // Drawing past the cap finds the small groups that have no centre yet.
            const float draw_cap = std::min(far, 16 * cap);
            if (!hurried) totals = running_masses(nearest, draw_cap);
            if (!(totals.back() > 0)) {
                chosen.push_back(chosen.front());
                continue;
            }
            for (Index& trial : trials) trial = draw(nearest, draw_cap, totals, random);
            if (first) std::ranges::fill(nearest, TileColumn{{one * far, one * far}});
            const bool compare = !hurried && trials.size() > 1 && (!first || options.trimmed > 0);
            chosen.push_back(!compare ? trials.front()
                             : first  ? most_central(trials)
                                      : best_of(trials, nearest, cap, run));
            if (!hurried) approach(chosen.back(), nearest, run);
        }
        return chosen;
    }

private:
    static constexpr float far = 1e30F;

    [[nodiscard]] Index tiles_per_task(Index centers) const {
        return std::max<Index>(1, (Index{1} << 15) / ((cols_ + 2) * centers));
    }

    [[nodiscard]] std::vector<float> coordinates(std::span<const Index> rows) const {
        std::vector<float> values(rows.size() * cols_);
        for (Index j = 0; j < std::ssize(rows); ++j) tiles_.copy_row(rows[j], &values[j * cols_]);
        return values;
    }

    [[nodiscard]] std::vector<double> running_masses(const std::vector<TileColumn>& nearest,
                                                     float cap) const {
        std::vector<double> totals(nearest.size());
        const auto most = simd::broadcast(cap);
        double total = 0;
        for (Index t = 0; t < tiles_.size(); ++t) {
            totals[t] = total +=
                simd::sum(weights_[t].half[0] * simd::min(nearest[t].half[0], most) +
                          weights_[t].half[1] * simd::min(nearest[t].half[1], most));
        }
        return totals;
    }

    /// Draws a tile by its mass, then a row within it.
    Index draw(const std::vector<TileColumn>& nearest, float cap, std::span<const double> totals,
               Random& random) const {
        const Index t = random.draw(totals);
        std::array<double, tile_rows> within{};
        double total = 0;
        for (int r = 0; r < tile_rows; ++r)
            within[r] = total += weights_[t][r] * std::min(nearest[t][r], cap);
        return std::min(rows_ - 1, t * tile_rows + random.draw(within));
    }

    [[nodiscard]] float quantile(const std::vector<TileColumn>& nearest, double share) const {
        std::vector<WeightedValue> items;
        items.reserve(rows_);
        for (Index t = 0; t < tiles_.size(); ++t) {
            for (int r = 0; r < tile_rows; ++r) {
                if (weights_[t][r] > 0) items.push_back({nearest[t][r], weights_[t][r]});
            }
        }
        const auto value = static_cast<float>(weighted_quantile(items, share));
        return value > 0 ? value : far;
    }

    /// The trial nearest to the other trials, which is no outlier unless most of them are.
    [[nodiscard]] Index most_central(std::span<const Index> trials) const {
        const std::vector<float> values = coordinates(trials);
        std::vector<double> sums(trials.size());
        for (Index a = 0; a < std::ssize(trials); ++a) {
            for (Index b = 0; b < std::ssize(trials); ++b) {
                sums[a] +=
                    std::sqrt(squared_distance(&values[a * cols_], &values[b * cols_], cols_));
            }
        }
        return trials[std::ranges::min_element(sums) - sums.begin()];
    }

    /// The trial that lowers the capped sum of squares most.
    Index best_of(std::span<const Index> trials, const std::vector<TileColumn>& nearest, float cap,
                  Run& run) const {
        const auto count = std::ssize(trials);
        const std::vector<float> values = coordinates(trials);
        const Index block = tiles_per_task(count);
        Matrix<double> costs((tiles_.size() + block - 1) / block, count);
        run.for_blocks(tiles_.size(), block, [&](Index begin, Index end, int) {
            std::vector<TileColumn> sums(count);
            for (Index t = begin; t < end; ++t) {
                const TileColumn weight = weights_[t];
                const TileColumn now{{simd::min(nearest[t].half[0], simd::broadcast(cap)),
                                      simd::min(nearest[t].half[1], simd::broadcast(cap))}};
                direct_scores(tiles_[t], cols_, values.data(), count,
                              [&](Index j, const TileColumn& scores) {
                                  for (int h = 0; h < 2; ++h)
                                      sums[j].half[h] +=
                                          weight.half[h] * simd::min(scores.half[h], now.half[h]);
                              });
            }
            for (Index j = 0; j < count; ++j)
                costs(begin / block, j) = simd::sum(sums[j].half[0] + sums[j].half[1]);
        });
        for (Index part = 1; part < costs.rows(); ++part) costs.row(0) += costs.row(part);
        return trials[std::min_element(costs.data(), costs.data() + count) - costs.data()];
    }

    void approach(Index row, std::vector<TileColumn>& nearest, Run& run) const {
        const std::vector<float> center = coordinates({&row, 1});
        run.for_blocks(tiles_.size(), tiles_per_task(2), [&](Index begin, Index end, int) {
            for (Index t = begin; t < end; ++t) {
                direct_scores(
                    tiles_[t], cols_, center.data(), 1, [&](Index, const TileColumn& scores) {
                        for (int h = 0; h < 2; ++h)
                            nearest[t].half[h] = simd::min(scores.half[h], nearest[t].half[h]);
                    });
            }
        });
    }

    Index rows_;
    Index cols_;
    Tiles tiles_;
    std::vector<TileColumn> weights_;
};

template <class T>
Matrix<double> kmeans_plus_plus(const Points<T>& points, Index count, Random& random, Run& run,
                                const SeedingOptions& options = {}) {
    return copy_rows(points, Seeder(points).choose(count, options, random, run));
}

}  // namespace covey
