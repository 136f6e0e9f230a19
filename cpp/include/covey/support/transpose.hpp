// Transposing a square of vectors in registers.
#pragma once

#include <covey/support/simd.hpp>

namespace covey::simd {

using Square = std::array<Floats, lanes<float>>;

namespace detail {

/// Lane `lane` of the result, as an index into two vectors laid end to end. Strides 1 and 2 are the
/// interleavings within groups of four that x86 and Arm do in one instruction; wider strides
/// exchange whole groups.
constexpr int source_lane(int lane, int stride, bool high) {
    constexpr int width = lanes<float>;
    const int group = lane & ~3;
    const int place = lane & 3;
    const int second = (lane & stride) != 0 ? width : 0;
    if (stride == 1) return second + group + (high ? 2 : 0) + place / 2;
    return second + (lane & ~stride) + (high ? stride : 0);
}

template <int Stride, bool High, std::size_t... Lane>
[[gnu::always_inline]] inline Floats mix(Floats a, Floats b, std::index_sequence<Lane...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, source_lane(Lane, Stride, High)...);
#else
    return __builtin_shuffle(a, b, Ints{source_lane(Lane, Stride, High)...});
#endif
}

}  // namespace detail

template <int Stride = 1>
[[gnu::always_inline]] inline void transpose(Square& square) {
    constexpr auto all = std::make_index_sequence<lanes<float>>{};
#pragma GCC unroll 16
    for (int i = 0; i < lanes<float>; ++i) {
        if ((i & Stride) != 0) continue;
        const Floats low = detail::mix<Stride, false>(square[i], square[i + Stride], all);
        square[i + Stride] = detail::mix<Stride, true>(square[i], square[i + Stride], all);
        square[i] = low;
    }
    if constexpr (Stride == 2) {
        // The two interleavings leave each group of four in the order 0, 2, 1, 3.
#pragma GCC unroll 4
        for (int i = 0; i < lanes<float>; i += 4) std::swap(square[i + 1], square[i + 2]);
    }
    if constexpr (2 * Stride < lanes<float>) transpose<2 * Stride>(square);
}

}  // namespace covey::simd
