// Clusters that each have their own size and covariance, and the most likely one for a row.
#pragma once

#include <covey/distance/tile.hpp>

namespace covey {

/// In the coordinates of a sketch, which fit float. With only means they are equal balls.
struct Gaussians {
    Matrix<double> means;
    /// For each cluster in turn, the lower triangular `cols` x `cols` map that makes it a unit
    /// ball.
    Matrix<double> whiteners = {};
    /// The logarithm of each cluster's share times its peak density, but for a common constant.
    std::vector<double> log_peaks = {};

    [[nodiscard]] Index clusters() const { return means.rows(); }
    [[nodiscard]] bool round() const { return log_peaks.empty(); }
};

namespace automatic {

/// One worker's evaluator of tiles in those coordinates.
class GaussianScorer {
public:
    explicit GaussianScorer(const Gaussians& model)
        : means_(model.means.cast<float>()),
          whiteners_(model.whiteners.cast<float>()),
          log_peaks_(model.log_peaks.begin(), model.log_peaks.end()),
          offsets_(model.means.cols()) {}

    /// Writes each cluster's log density to `out[j]`.
    void score(const TileColumn* tile, TileColumn* out) {
        const Index cols = means_.cols();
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
            for (int h = 0; h < 2; ++h) out[j].half[h] = log_peaks_[j] - 0.5F * squares.half[h];
        }
    }

private:
    Matrix<float> means_;
    Matrix<float> whiteners_;
    std::vector<float> log_peaks_;
    std::vector<TileColumn> offsets_;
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
inline Labels most_likely(const Gaussians& model, const Matrix<double>& coordinates, Run& run) {
    Tiles tiles;
    tiles.pack(points_of(coordinates), Frame(coordinates.cols()));
    Labels labels(tiles.size() * tile_rows);
    const Index block = rows_per_task(model.whiteners.size() / 4) / tile_rows;
    run.for_blocks(tiles.size(), block, [&](Index begin, Index end, int) {
        GaussianScorer scorer(model);
        std::vector<TileColumn> scores(model.clusters());
        for (Index t = begin; t < end; ++t) {
            scorer.score(tiles[t], scores.data());
            std::ranges::copy(highest(scores.data(), model.clusters()).second,
                              &labels[t * tile_rows]);
        }
    });
    labels.resize(coordinates.rows());
    return labels;
}

}  // namespace automatic
}  // namespace covey
