// Clusters that each have their own size, covariance and shares of each category's levels, and the
// most likely one for a row.
#pragma once

#include <covey/distance/tile.hpp>

namespace covey {

/// Each row's level in each category, from 0 and negative for a hole.
using Levels = Points<std::int8_t>;

/// In the coordinates of a sketch, which fit float. With only means they are equal balls.
struct Gaussians {
    Matrix<double> means;
    /// For each cluster in turn, the lower triangular `cols` x `cols` map that makes it a unit
    /// ball.
    Matrix<double> whiteners = {};
    /// The logarithm of each cluster's share times its peak density, but for a common constant.
    std::vector<double> log_peaks = {};
    /// With categories: how many times likelier than overall each level is in each cluster, as a
    /// logarithm. Every category has equally many rows, the first for a hole, and each cluster a
    /// column.
    Matrix<double> level_logs = {};

    [[nodiscard]] Index clusters() const { return means.rows(); }
    [[nodiscard]] bool round() const { return log_peaks.empty(); }
};

namespace automatic {

/// A value for each level of each category and each cluster, padded to whole vectors.
class LevelTable {
public:
    Matrix<float> values;

    LevelTable(const Levels& levels, Index rows, Index clusters)
        : values(Matrix<float>::Zero(rows, (clusters + tile_lanes - 1) / tile_lanes * tile_lanes)),
          levels_(levels),
          slots_(rows / std::max<Index>(levels.cols, 1)) {}

    /// Calls `visit` with the address of the values of each of row i's levels. A level that the fit
    /// never saw is a hole, and a row past the end repeats the last.
    template <class Visit>
    void for_levels_of(Index i, Visit visit) {
        const std::int8_t* own = levels_.row(std::min(i, levels_.rows - 1));
        for (Index c = 0; c < levels_.cols; ++c) {
            const auto slot = static_cast<std::size_t>(own[c] + 1);
            const Index known = std::cmp_less(slot, slots_) ? static_cast<Index>(slot) : 0;
            visit(&values(c * slots_ + known, 0));
        }
    }

private:
    Levels levels_;
    Index slots_;
};

/// One worker's evaluator of tiles in those coordinates.
class GaussianScorer {
public:
    GaussianScorer(const Gaussians& model, const Levels& levels)
        : means_(model.means.cast<float>()),
          whiteners_(model.whiteners.cast<float>()),
          log_peaks_(model.log_peaks.begin(), model.log_peaks.end()),
          offsets_(model.means.cols()),
          level_logs_(levels, model.level_logs.rows(), model.clusters()),
          by_levels_(level_logs_.values.cols()) {
        level_logs_.values.leftCols(model.level_logs.cols()) = model.level_logs.cast<float>();
    }

    /// Writes each cluster's log density at the rows of tile t to `out[j]`.
    void score(const Tiles& tiles, Index t, TileColumn* out) {
        const TileColumn* const tile = tiles[t];
        const Index cols = means_.cols();
        if (level_logs_.values.size() > 0) score_levels(t);
        for (Index j = 0; j < means_.rows(); ++j) {
            TileColumn squares{};
            for (Index r = 0; r < cols; ++r) {
                for (int h = 0; h < 2; ++h) offsets_[r].half[h] = tile[r].half[h] - means_(j, r);
                const float* row = &whiteners_(j * cols + r, 0);
                // Two running sums a half, to hide the latency.
                std::array<TileColumn, 2> sums{};
                for (Index c = 0; c <= r; c += 2) {
                    for (int h = 0; h < 2; ++h) {
                        sums[0].half[h] += offsets_[c].half[h] * row[c];
                        if (c < r) sums[1].half[h] += offsets_[c + 1].half[h] * row[c + 1];
                    }
                }
                for (int h = 0; h < 2; ++h) {
                    const auto whitened = sums[0].half[h] + sums[1].half[h];
                    squares.half[h] += whitened * whitened;
                }
            }
            for (int h = 0; h < 2; ++h)
                out[j].half[h] = by_levels_[j].half[h] + log_peaks_[j] - 0.5F * squares.half[h];
        }
    }

private:
    void score_levels(Index t) {
        for (Index j = 0; j < std::ssize(by_levels_); j += tile_lanes) {
            for (int h = 0; h < 2; ++h) {
                transpose_into(&by_levels_[j], h, [&](int lane) {
                    simd::Floats sum{};
                    level_logs_.for_levels_of((2 * t + h) * tile_lanes + lane,
                                              [&](float* logs) { sum += simd::load(logs + j); });
                    return sum;
                });
            }
        }
    }

    Matrix<float> means_;
    Matrix<float> whiteners_;
    std::vector<float> log_peaks_;
    std::vector<TileColumn> offsets_;
    LevelTable level_logs_;
    std::vector<TileColumn> by_levels_;
};

/// The highest of `count` scores for each row of a tile, and which it is.
inline std::pair<TileColumn, std::array<Label, tile_rows>> highest(const TileColumn* scores,
                                                                   Index count) {
    TileColumn best = scores[0];
    std::array<Label, tile_rows> labels{};
    for (int h = 0; h < 2; ++h) {
        simd::Ints label{};
        for (Label j = 1; j < count; ++j) {
            label = scores[j].half[h] > best.half[h] ? simd::broadcast(j) : label;
            best.half[h] = simd::max(scores[j].half[h], best.half[h]);
        }
        simd::store(&labels[static_cast<std::size_t>(h) * tile_lanes], label);
    }
    return {best, labels};
}

/// The most likely cluster of each row.
inline Labels most_likely(const Gaussians& model, const Matrix<double>& coordinates,
                          const Levels& levels, Run& run) {
    Tiles tiles;
    tiles.pack(points_of(coordinates), Frame(coordinates.cols()));
    Labels labels(tiles.size() * tile_rows);
    const Index block =
        rows_per_task(model.whiteners.size() / 4 + levels.cols * model.clusters()) / tile_rows;
    run.for_blocks(tiles.size(), block, [&](Index begin, Index end, int) {
        GaussianScorer scorer(model, levels);
        std::vector<TileColumn> scores(model.clusters());
        for (Index t = begin; t < end; ++t) {
            scorer.score(tiles, t, scores.data());
            std::ranges::copy(highest(scores.data(), model.clusters()).second,
                              &labels[t * tile_rows]);
        }
    });
    labels.resize(coordinates.rows());
    return labels;
}

}  // namespace automatic
}  // namespace covey
