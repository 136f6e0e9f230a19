// A few rows turned on their side, so that one vector holds the same column of many rows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <covey/distance/frame.hpp>
#include <covey/support/transpose.hpp>

namespace covey {

inline constexpr int tile_lanes = simd::lanes<float>;
inline constexpr int tile_rows = 2 * tile_lanes;

/// One value for each row of a tile.
struct TileColumn {
    std::array<simd::Floats, 2> half;

    [[nodiscard]] float operator[](int row) const {
        return half[row / tile_lanes][row % tile_lanes];
    }
    void set(int row, float value) { half[row / tile_lanes][row % tile_lanes] = value; }
};

/// Turns the vectors `row(lane)` into one half of as many columns.
template <class Row>
[[gnu::always_inline]] inline void transpose_into(TileColumn* columns, int half, Row row) {
    simd::Square square;
#pragma GCC unroll 16
    for (int lane = 0; lane < tile_lanes; ++lane) square[lane] = row(lane);
    simd::transpose(square);
#pragma GCC unroll 16
    for (int lane = 0; lane < tile_lanes; ++lane) columns[lane].half[half] = square[lane];
}

/// Fills `cols` columns of `tile` with the rows `ids[0 .. count)`; the last one fills what is left.
template <class T>
void pack_tile(const Points<T>& points, const Frame& frame, const Label* ids, int count,
               TileColumn* tile) {
    for (int h = 0; h < 2; ++h) {
        std::array<const T*, tile_lanes> rows;
        for (int lane = 0; lane < tile_lanes; ++lane) {
            rows[lane] = points.row(ids[std::min(h * tile_lanes + lane, count - 1)]);
        }
        if (points.cols < tile_lanes) {
            for (Index c = 0; c < points.cols; ++c) {
                if constexpr (std::is_same_v<T, float>) {
                    const auto raw =
                        simd::generate([&](std::size_t lane) { return rows[lane][c]; });
                    tile[c].half[h] =
                        (raw - frame.float_origin[c]) * static_cast<float>(frame.scale);
                } else {
                    tile[c].half[h] = simd::generate(
                        [&](std::size_t lane) { return frame.place(rows[lane][c], c); });
                }
            }
            continue;
        }
        for (Index next = 0; next < points.cols; next += tile_lanes) {
            // The last square overlaps the one before it rather than read past the row.
            const Index c = std::min(next, points.cols - tile_lanes);
            transpose_into(tile + c, h,
                           [&](int lane) { return frame.place_vector(rows[lane], c); });
        }
    }
}

/// All rows of a small table in tiles, for loops that pass over them many times.
class Tiles {
public:
    template <class T>
    void pack(const Points<T>& points, const Frame& frame) {
        cols_ = points.cols;
        columns_.resize((points.rows + tile_rows - 1) / tile_rows * cols_);
        for (Index t = 0; t < size(); ++t) {
            std::array<Label, tile_rows> ids;
            for (int r = 0; r < tile_rows; ++r) ids[r] = static_cast<Label>(t * tile_rows + r);
            const auto count = std::min<Index>(tile_rows, points.rows - t * tile_rows);
            pack_tile(points, frame, ids.data(), static_cast<int>(count), &columns_[t * cols_]);
        }
    }

    [[nodiscard]] Index size() const { return std::ssize(columns_) / cols_; }
    [[nodiscard]] const TileColumn* operator[](Index t) const { return &columns_[t * cols_]; }

    /// Copies one row's frame coordinates.
    void copy_row(Index i, float* to) const {
        const TileColumn* tile = (*this)[i / tile_rows];
        for (Index c = 0; c < cols_; ++c) to[c] = tile[c][static_cast<int>(i % tile_rows)];
    }

private:
    Index cols_ = 1;
    std::vector<TileColumn> columns_;
};

}  // namespace covey
