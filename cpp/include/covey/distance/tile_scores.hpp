// Approximate squared distances from a tile's rows to many centres, with known error.
#pragma once

#include <covey/distance/tile.hpp>

namespace covey {
namespace detail {

/// Calls `block.template operator()<N>(first)` to cover `count` centres, four at a time: eight
/// running sums hide the latency of the arithmetic and still fit sixteen registers.
template <class Block>
[[gnu::always_inline]] inline void in_register_blocks(Index count, Block block) {
    Index first = 0;
    for (; first + 4 <= count; first += 4) block.template operator()<4>(first);
    if (first + 2 <= count) block.template operator()<2>(std::exchange(first, first + 2));
    if (first < count) block.template operator()<1>(first);
}

}  // namespace detail

/// Calls `visit(j, scores)` with the sum of squared differences to each of `count` centres, which
/// are in frame coordinates. Equal rows score exactly 0.
template <class Visit>
[[gnu::always_inline]] inline void direct_scores(const TileColumn* tile, Index cols,
                                                 const float* centers, Index count, Visit visit) {
    detail::in_register_blocks(count, [&]<int N>(Index first) __attribute__((always_inline)) {
        std::array<TileColumn, N> sums{};
        const float* center = centers + first * cols;
        for (Index c = 0; c < cols; ++c) {
#pragma GCC unroll 4
            for (int j = 0; j < N; ++j) {
                const auto low = tile[c].half[0] - center[j * cols + c];
                const auto high = tile[c].half[1] - center[j * cols + c];
                sums[j].half[0] += low * low;
                sums[j].half[1] += high * high;
            }
        }
#pragma GCC unroll 4
        for (int j = 0; j < N; ++j) visit(first + j, sums[j]);
    });
}

inline TileColumn squared_norms(const TileColumn* tile, Index cols) {
    std::array<TileColumn, 2> sums{};
    for (Index c = 0; c < cols; c += 2) {
        for (int h = 0; h < 2; ++h) {
            sums[0].half[h] += tile[c].half[h] * tile[c].half[h];
            if (c + 1 < cols) sums[1].half[h] += tile[c + 1].half[h] * tile[c + 1].half[h];
        }
    }
    return {{sums[0].half[0] + sums[1].half[0], sums[0].half[1] + sums[1].half[1]}};
}

}  // namespace covey
