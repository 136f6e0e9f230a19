// Dot products in 16-bit integers: x86 multiplies twice as many of them per cycle as floats.
#pragma once

#include <covey/distance/tile_scores.hpp>

namespace covey::short_product {

#if COVEY_SIMD_BYTES == 64
inline simd::Ints multiply_pairs(simd::Ints a, simd::Ints b) {
    return std::bit_cast<simd::Ints>(
        _mm512_madd_epi16(std::bit_cast<__m512i>(a), std::bit_cast<__m512i>(b)));
}
#elif COVEY_SIMD_BYTES == 32
inline simd::Ints multiply_pairs(simd::Ints a, simd::Ints b) {
    return std::bit_cast<simd::Ints>(
        _mm256_madd_epi16(std::bit_cast<__m256i>(a), std::bit_cast<__m256i>(b)));
}
#elif defined(__SSE2__)
inline simd::Ints multiply_pairs(simd::Ints a, simd::Ints b) {
    return std::bit_cast<simd::Ints>(
        _mm_madd_epi16(std::bit_cast<__m128i>(a), std::bit_cast<__m128i>(b)));
}
#else
inline simd::Ints multiply_pairs(simd::Ints a, simd::Ints b) {
    const auto low = [](simd::Ints pairs) { return (pairs << 16) >> 16; };
    return low(a) * low(b) + (a >> 16) * (b >> 16);
}
#endif

/// Rounding the rows costs about as much as five centres, and each score a few more operations.
inline bool pays([[maybe_unused]] Index cols, [[maybe_unused]] Index centers) {
#ifdef __SSE2__
    // Past 2^20 columns the rounding errors alone could overflow the sum.
    return cols >= 12 && centers >= 12 && cols <= (Index{1} << 20);
#else
    return false;
#endif
}

/// Every vector is scaled to this length, so that by Cauchy-Schwarz no sum leaves 32 bits.
inline constexpr float length = 32000;

/// Each coordinate is off by at most 1/2, so 2 x.c is off by at most this times |x|^2 + |c|^2.
inline float error(Index cols) { return 1.02F * std::sqrt(static_cast<float>(cols)) / length; }

inline Index pair_count(Index cols) { return (cols + 1) / 2; }

/// Rounds a tile in place: column p then holds the bits of columns 2p and 2p + 1. Returns the size
/// of one integer step for each row.
inline TileColumn round_tile(TileColumn* tile, Index cols, const TileColumn& norms) {
    using Bits = simd::Vector<std::uint32_t>;
    // Adding this leaves the nearest integer in the low bits of the float.
    constexpr float rounder = 0x1.8p23F;
    TileColumn steps;
    TileColumn factors;
    for (int h = 0; h < 2; ++h) {
        steps.half[h] = simd::sqrt(norms.half[h] + 1e-30F) * (1 / length);
        factors.half[h] = 1 / steps.half[h];
    }
    for (Index c = 0; c < cols; c += 2) {
        for (int h = 0; h < 2; ++h) {
            const auto rounded = [&](Index column) {
                return std::bit_cast<Bits>(tile[column].half[h] * factors.half[h] + rounder);
            };
            Bits pair = rounded(c) & 0xffffU;
            if (c + 1 < cols) pair |= rounded(c + 1) << 16U;
            tile[c / 2].half[h] = std::bit_cast<simd::Floats>(pair);
        }
    }
    return steps;
}

/// Calls `visit(j, products)` with the integer dot products of a rounded tile and each rounded centre.
template <class Visit>
[[gnu::always_inline]] inline void multiply(const TileColumn* tile, Index pairs,
                                            const std::int32_t* centers, Index count, Visit visit) {
    detail::in_register_blocks(count, [&]<int N>(Index first) __attribute__((always_inline)) {
        std::array<std::array<simd::Ints, 2>, N> sums{};
        const std::int32_t* center = centers + first * pairs;
        for (Index p = 0; p < pairs; ++p) {
            const auto low = std::bit_cast<simd::Ints>(tile[p].half[0]);
            const auto high = std::bit_cast<simd::Ints>(tile[p].half[1]);
#pragma GCC unroll 4
            for (int j = 0; j < N; ++j) {
                const auto pair = simd::broadcast(center[j * pairs + p]);
                sums[j][0] += multiply_pairs(low, pair);
                sums[j][1] += multiply_pairs(high, pair);
            }
        }
#pragma GCC unroll 4
        for (int j = 0; j < N; ++j) {
            visit(first + j, TileColumn{{__builtin_convertvector(sums[j][0], simd::Floats),
                                         __builtin_convertvector(sums[j][1], simd::Floats)}});
        }
    });
}

}  // namespace covey::short_product
