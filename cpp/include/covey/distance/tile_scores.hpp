// Approximate squared distances from a tile's rows to many centres, with known error.
#pragma once

#include <covey/distance/tile.hpp>

namespace covey {
namespace detail {

/// Calls `block.template operator()<N>(first)` to cover `count` centres, `Most` at a time: enough
/// running sums to hide the latency of the arithmetic, and few enough for sixteen registers.
template <int Most, class Block>
[[gnu::always_inline]] inline void in_register_blocks(Index count, Block block) {
    Index first = 0;
    for (; first + Most <= count; first += Most) block.template operator()<Most>(first);
    for (; first + 2 <= count; first += 2) block.template operator()<2>(first);
    if (first < count) block.template operator()<1>(first);
}

/// Calls `step(i)` for each i below `count`, and `meanwhile()` once for every four.
template <class Step, class Meanwhile>
[[gnu::always_inline]] inline void in_steps(Index count, Step step, Meanwhile meanwhile) {
    Index i = 0;
    for (; i + 4 <= count; i += 4) {
        meanwhile();
        // Unrolled, the compiler would spill the running sums.
#pragma GCC unroll 1
        for (Index r = 0; r < 4; ++r) step(i + r);
    }
    for (; i < count; ++i) step(i);
}

struct Nothing {
    void operator()() const {}
};

}  // namespace detail

/// Calls `visit(j, scores)` with the sum of squared differences to each of `count` centres, which
/// are in frame coordinates. Equal rows score exactly 0. `meanwhile()` is called every few columns.
template <class Visit, class Meanwhile = detail::Nothing>
[[gnu::always_inline]] inline void direct_scores(const TileColumn* tile, Index cols,
                                                 const float* centers, Index count, Visit visit,
                                                 Meanwhile meanwhile = {}) {
    detail::in_register_blocks<4>(count, [&]<int N>(Index first) __attribute__((always_inline)) {
        std::array<TileColumn, N> sums{};
        const float* center = centers + first * cols;
        const auto add_column = [&](Index c) __attribute__((always_inline)) {
#pragma GCC unroll 4
            for (int j = 0; j < N; ++j) {
                const auto low = tile[c].half[0] - center[j * cols + c];
                const auto high = tile[c].half[1] - center[j * cols + c];
                sums[j].half[0] += low * low;
                sums[j].half[1] += high * high;
            }
        };
        detail::in_steps(cols, add_column, meanwhile);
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
