// Vectors as wide as the target allows, through the vector extensions of GCC and Clang.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace covey::simd {

#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define COVEY_SIMD_BYTES 64
#elif defined(__AVX2__)
#define COVEY_SIMD_BYTES 32
#else
#define COVEY_SIMD_BYTES 16
#endif

inline constexpr int bytes = COVEY_SIMD_BYTES;

template <class T, int Lanes>
struct VectorOf {
    using type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};

template <class T>
inline constexpr int lanes = bytes / static_cast<int>(sizeof(T));

/// Supports arithmetic, comparisons, `mask ? a : b` and `v[lane]`.
template <class T, int Lanes = lanes<T>>
using Vector = typename VectorOf<T, Lanes>::type;
using Floats = Vector<float>;
using Doubles = Vector<double>;
using Ints = Vector<std::int32_t>;

template <class T>
Vector<T> load(const T* from) {
    Vector<T> values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

template <class T>
void store(T* to, Vector<T> values) {
    std::memcpy(to, &values, sizeof values);
}

template <class T>
Vector<T> broadcast(T value) {
    return value - Vector<T>{};
}

/// Loads as many values as `Doubles` holds, widening floats.
template <class T>
Doubles load_doubles(const T* from) {
    if constexpr (std::is_same_v<T, double>) {
        return load(from);
    } else {
        return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
            return Doubles{static_cast<double>(from[Lane])...};
        }(std::make_index_sequence<lanes<double>>{});
    }
}

template <class V>
V min(V a, V b) {
    return a < b ? a : b;
}

template <class V>
V max(V a, V b) {
    return a > b ? a : b;
}

template <class V>
auto sum(V values) {
    auto total = values[0];
    for (std::size_t lane = 1; lane < sizeof(V) / sizeof total; ++lane) total += values[lane];
    return total;
}

#if COVEY_SIMD_BYTES == 64
inline Floats sqrt(Floats x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
inline Doubles sqrt(Doubles x) { return _mm512_maskz_sqrt_pd(0xff, x); }
/// One bit for each lane in which a comparison holds.
inline unsigned set_lanes(Ints mask) { return _mm512_movepi32_mask(std::bit_cast<__m512i>(mask)); }
#elif COVEY_SIMD_BYTES == 32
inline Floats sqrt(Floats x) { return _mm256_sqrt_ps(x); }
inline Doubles sqrt(Doubles x) { return _mm256_sqrt_pd(x); }
inline unsigned set_lanes(Ints mask) { return _mm256_movemask_ps(std::bit_cast<__m256>(mask)); }
#elif defined(__SSE2__)
inline Floats sqrt(Floats x) { return _mm_sqrt_ps(x); }
inline Doubles sqrt(Doubles x) { return _mm_sqrt_pd(x); }
inline unsigned set_lanes(Ints mask) { return _mm_movemask_ps(std::bit_cast<__m128>(mask)); }
#else
inline Floats sqrt(Floats x) {
    return Floats{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
}
inline Doubles sqrt(Doubles x) { return Doubles{std::sqrt(x[0]), std::sqrt(x[1])}; }
inline unsigned set_lanes(Ints mask) { return sum(mask & Ints{1, 2, 4, 8}); }
#endif

/// The vector of `value(lane)` for each lane.
template <class T = float, class Value>
[[gnu::always_inline]] inline Vector<T> generate(Value value) {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
        return Vector<T>{value(Lane)...};
    }(std::make_index_sequence<lanes<T>>{});
}

/// Two vectors of doubles as one of floats.
inline Floats narrow(Doubles low, Doubles high) {
    using Half = Vector<float, lanes<double>>;
    const auto a = __builtin_convertvector(low, Half);
    const auto b = __builtin_convertvector(high, Half);
    // GCC would go through memory.
#if COVEY_SIMD_BYTES == 64
    return _mm512_insertf32x8(_mm512_castps256_ps512(a), b, 1);
#elif COVEY_SIMD_BYTES == 32
    return _mm256_set_m128(b, a);
#else
    return generate([&](std::size_t lane) {
        return lane < lanes<double> ? a[lane % lanes<double>] : b[lane % lanes<double>];
    });
#endif
}

/// Calls `visit(lane)` for each bit of `set_lanes`, lowest first.
template <class Visit>
void for_each_lane(unsigned set, Visit visit) {
    for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

/// Writes `first + lane` for each bit of `set_lanes` and returns how many there are. It has no
/// branch to mispredict, but may write a whole vector's worth.
inline int write_lanes(unsigned set, std::int32_t first, std::int32_t* to) {
    using Four = Vector<std::int32_t, 4>;
    // The set bits of each four-bit number, with their count in a fifth place.
    static constexpr auto table = [] {
        std::array<std::array<std::int32_t, 8>, 16> rows{};
        for (unsigned bits = 0; bits < 16; ++bits) {
            for (int lane = 0; lane < 4; ++lane) {
                if ((bits >> lane & 1U) != 0) rows[bits][rows[bits][4]++] = lane;
            }
        }
        return rows;
    }();
    int count = 0;
    for (int lane = 0; lane < lanes<float>; lane += 4) {
        const auto& entry = table[set >> lane & 15U];
        Four four;
        std::memcpy(&four, entry.data(), sizeof four);
        four += first + lane;
        std::memcpy(to + count, &four, sizeof four);
        count += entry[4];
    }
    return count;
}

}  // namespace covey::simd
