// A few rows turned on their side, so that one vector holds the same column of many rows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <covey/distance/squared.hpp>
#include <covey/support/transpose.hpp>

namespace covey {

/// Coordinates in which float suffices whatever the data's offset and unit. It affects only speed:
/// whatever float cannot decide is decided in double.
struct Frame {
    std::vector<double> origin;
    std::vector<float> float_origin;
    /// A power of two, so that scaling is exact.
    double scale = 1;

    /// The frame that changes nothing, for rows that fit float as they are.
    explicit Frame(Index cols) : origin(cols), float_origin(cols) {}

    /// Takes medians of a few rows, so that strays cannot drag the origin away from the rest.
    template <class T>
    explicit Frame(const Points<T>& points) : origin(points.cols), float_origin(points.cols) {
        constexpr Index most_probes = 9;
        const Index probes = std::min(points.rows, most_probes);
        const auto probe = [&](Index p) {
            return points.row((2 * p + 1) * points.rows / (2 * probes));
        };
        std::array<double, most_probes> values{};
        const auto median = [&] {
            std::nth_element(values.begin(), values.begin() + probes / 2, values.begin() + probes);
            return values[probes / 2];
        };
        for (Index c = 0; c < points.cols; ++c) {
            for (Index p = 0; p < probes; ++p) values[p] = probe(p)[c];
            origin[c] = median();
            if constexpr (std::is_same_v<T, float>) float_origin[c] = static_cast<float>(origin[c]);
        }
        for (Index p = 0; p < probes; ++p) {
            values[p] = squared_distance(probe(p), origin.data(), points.cols);
        }
        double spread = median();
        // Mostly equal rows say nothing of the unit; then look on until one differs.
        for (Index i = 0; spread == 0 && i < points.rows; ++i) {
            spread = squared_distance(points.row(i), origin.data(), points.cols);
        }
        if (std::isnormal(spread)) {
            const int widest = std::numeric_limits<T>::max_exponent - 2;
            scale = std::ldexp(1.0, std::clamp(-std::ilogb(spread) / 2, -widest, widest));
        }
    }

    template <class T>
    [[nodiscard]] float place(T value, Index c) const {
        return static_cast<float>((static_cast<double>(value) - origin[c]) * scale);
    }

    /// Columns `c` onwards of `row`, as many as fit a vector.
    [[nodiscard]] simd::Floats place_vector(const float* row, Index c) const {
        return (simd::load(row + c) - simd::load(&float_origin[c])) * static_cast<float>(scale);
    }

    [[nodiscard]] simd::Floats place_vector(const double* row, Index c) const {
        using Wide = simd::Vector<double, simd::lanes<float>>;
        Wide values;
        Wide shift;
        std::memcpy(&values, row + c, sizeof values);
        std::memcpy(&shift, &origin[c], sizeof shift);
        return __builtin_convertvector((values - shift) * scale, simd::Floats);
    }
};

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
