// Dot products in 16-bit integers: x86 multiplies twice as many of them per cycle as floats.
#pragma once

#include <covey/distance/tile_scores.hpp>
#include <covey/support/pages.hpp>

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

/// Whether rows of this width are worth rounding.
inline bool pays([[maybe_unused]] Index cols) {
#ifdef __SSE2__
    // Past 2^20 columns the rounding errors alone could overflow the sum.
    return cols >= std::max(12, tile_lanes) && cols <= (Index{1} << 20);
#else
    return false;
#endif
}

/// Every vector is scaled to this length, so that by Cauchy-Schwarz no sum leaves 32 bits.
inline constexpr float length = 32000;

/// Each coordinate is off by at most 1/2, so 2 x.c is off by at most this times 2 |x| |c|.
inline float error(Index cols) { return 1.02F * std::sqrt(static_cast<float>(cols)) / length; }

inline Index pair_count(Index cols) { return (cols + 1) / 2; }

/// The size of one integer step in a vector of this squared length.
template <class Norm>
Norm step_of(Norm norm) {
    using simd::sqrt;
    using std::sqrt;
    return sqrt(norm + 1e-30F) * (1 / length);
}

/// Rows in frame coordinates, rounded to pairs of 16-bit integers.
class RoundedRows {
public:
    void resize(Index rows, Index cols) {
        pairs_ = pair_count(cols);
        // `pack` reads whole vectors, the last of which may reach past the last row.
        values_.resize(rows * pairs_ + tile_lanes);
        prefer_huge_pages(values_.data(), values_.size() * sizeof(std::int32_t));
        values_.tail(tile_lanes).setZero();
        norms_.resize(rows);
    }

    [[nodiscard]] bool empty() const { return norms_.size() == 0; }
    [[nodiscard]] const std::int32_t* data() const { return values_.data(); }
    [[nodiscard]] const std::int32_t* row(Index i) const { return data() + i * pairs_; }
    [[nodiscard]] float norm(Index i) const { return norms_[i]; }

    /// `placed` is room for one row of floats.
    template <class T>
    void set(Index i, const T* row, const Frame& frame, float* placed) {
        const auto cols = std::ssize(frame.origin);
        const Index last = cols - tile_lanes;
        simd::Floats squares{};
        Index c = 0;
        for (; c < last; c += tile_lanes) {
            const simd::Floats values = frame.place_vector(row, c);
            simd::store(placed + c, values);
            squares += values * values;
        }
        // The last vector overlaps the one before it; the lanes that they share count once.
        const simd::Floats tail = frame.place_vector(row, last);
        const auto lanes =
            simd::generate([](std::size_t lane) { return static_cast<float>(lane); });
        squares += lanes >= static_cast<float>(c - last) ? tail * tail : simd::Floats{};
        norms_[i] = simd::sum(squares);

        const float factor = 1 / step_of(norms_[i]);
        values_[(i + 1) * pairs_ - 1] = 0;
        auto* const shorts = reinterpret_cast<char*>(&values_[i * pairs_]);
        const auto write = [&](Index at, simd::Floats values) {
            // Adding this leaves the nearest integer in the low bits of the float.
            const auto bits = std::bit_cast<simd::Ints>(values * factor + 0x1.8p23F);
            const auto narrow =
                __builtin_convertvector(bits, simd::Vector<std::int16_t, tile_lanes>);
            std::memcpy(shorts + 2 * at, &narrow, sizeof narrow);
        };
        for (c = 0; c < last; c += tile_lanes) write(c, simd::load(placed + c));
        write(last, tail);
    }

    /// Fills `tile` with the pairs of rows `ids[0 .. count)` and returns their squared lengths. The
    /// tile needs room for whole vectors of pairs.
    TileColumn pack(const Label* ids, int count, TileColumn* tile) const {
        TileColumn norms;
        for (int h = 0; h < 2; ++h) {
            const auto id = [&](std::size_t lane) {
                return ids[std::min<int>(h * tile_lanes + lane, count - 1)];
            };
            std::array<const std::int32_t*, tile_lanes> rows;
            for (int lane = 0; lane < tile_lanes; ++lane) rows[lane] = row(id(lane));
            norms.half[h] = simd::generate([&](std::size_t lane) { return norms_[id(lane)]; });
            for (Index p = 0; p < pairs_; p += tile_lanes) {
                transpose_into(tile + p, h, [&](int lane) {
                    return std::bit_cast<simd::Floats>(simd::load(rows[lane] + p));
                });
            }
        }
        return norms;
    }

private:
    Index pairs_ = 0;
    Eigen::VectorXi values_;
    Eigen::VectorXf norms_;
};

/// Calls `visit(j, products)` with the integer dot products of a rounded tile and each rounded
/// centre, and `meanwhile()` every few pairs.
template <class Visit, class Meanwhile>
[[gnu::always_inline]] inline void multiply(const TileColumn* tile, Index pairs,
                                            const std::int32_t* centers, Index count, Visit visit,
                                            Meanwhile meanwhile) {
    detail::in_register_blocks<6>(count, [&]<int N>(Index first) __attribute__((always_inline)) {
        std::array<std::array<simd::Ints, 2>, N> sums{};
        const std::int32_t* center = centers + first * pairs;
        const auto add_pair = [&](Index p) __attribute__((always_inline)) {
            const auto low = std::bit_cast<simd::Ints>(tile[p].half[0]);
            const auto high = std::bit_cast<simd::Ints>(tile[p].half[1]);
#pragma GCC unroll 6
            for (int j = 0; j < N; ++j) {
                const auto pair = simd::broadcast(center[j * pairs + p]);
                sums[j][0] += multiply_pairs(low, pair);
                sums[j][1] += multiply_pairs(high, pair);
            }
        };
        detail::in_steps(pairs, add_pair, meanwhile);
#pragma GCC unroll 6
        for (int j = 0; j < N; ++j) {
            visit(first + j, TileColumn{{__builtin_convertvector(sums[j][0], simd::Floats),
                                         __builtin_convertvector(sums[j][1], simd::Floats)}});
        }
    });
}

}  // namespace covey::short_product
