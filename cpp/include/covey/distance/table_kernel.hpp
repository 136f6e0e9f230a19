// The vector kernel of every table metric: a few rows against one panel, in registers.
#pragma once

#include <covey/distance/packed_table.hpp>

namespace covey::table_kernel {

using simd::Doubles;
using Bytes = simd::Vector<std::int8_t>;
using Words = simd::Vector<std::uint64_t>;
inline constexpr Index width = PackedTable::panel_rows;

/// How many of each word's bytes are 1, the others being 0.
inline Doubles count_bytes(Bytes ones) {
#if COVEY_SIMD_BYTES == 64
    const auto counts = Words(_mm512_sad_epu8(__m512i(ones), _mm512_setzero_si512()));
#elif COVEY_SIMD_BYTES == 32
    const auto counts = Words(_mm256_sad_epu8(__m256i(ones), _mm256_setzero_si256()));
#elif defined(__SSE2__)
    const auto counts = Words(_mm_sad_epu8(__m128i(ones), _mm_setzero_si128()));
#else
    const Words counts = (Words(ones) * 0x0101010101010101ULL) >> 56U;
#endif
    // A small integer in the low bits of 2^52 is that much more than 2^52.
    return Doubles(counts | std::bit_cast<std::uint64_t>(0x1p52)) - 0x1p52;
}

inline Bytes known_bytes(Doubles word) {
    return (Bytes(word) != static_cast<std::int8_t>(Packing::missing_byte)) & 1;
}

/// Repeats a slot's bits, which arithmetic would change if they are a word that reads as NaN.
inline Doubles repeat(const double* slot) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, slot, sizeof bits);
    return Doubles(Words{} + bits);
}

/// The running sums of `Rows` rows against the rows of one panel.
template <int Rows>
struct Block {
    const double* rows[Rows];
    const double* panel;
    Doubles sums[Rows][2];

    /// Replaces each sum by `add(sum, a, b, slot)` for each of the slots.
    template <class Add>
    [[gnu::always_inline]] void sweep(Index begin, Index end, Add add) {
        for (Index slot = begin; slot < end; ++slot) {
            const Doubles first = simd::load(panel + slot * width);
            const Doubles second = simd::load(panel + slot * width + width / 2);
#pragma GCC unroll 8
            for (int r = 0; r < Rows; ++r) {
                const Doubles own = repeat(rows[r] + slot * width);
                sums[r][0] = add(sums[r][0], own, first, slot);
                sums[r][1] = add(sums[r][1], own, second, slot);
            }
        }
    }

    template <class Visit>
    [[gnu::always_inline]] void each(Visit visit) {
#pragma GCC unroll 8
        for (int r = 0; r < Rows; ++r) {
            visit(sums[r][0], r, 0);
            visit(sums[r][1], r, width / 2);
        }
    }
};

template <class Metric, int Rows>
[[gnu::always_inline]] inline void add_numbers(Block<Rows>& block, const Packing& packing,
                                               Range slots, bool holes) {
    if (Metric::scaling != Scaling::range || !holes) {
        block.sweep(slots.begin, slots.end, [](Doubles sum, Doubles a, Doubles b, Index) {
            return Metric::add(sum, a - b);
        });
        return;
    }
    block.sweep(slots.begin, slots.end, [&](Doubles sum, Doubles a, Doubles b, Index slot) {
        const Doubles gap = a - b;
        const double stand_in = Metric::skips_missing ? 0 : packing.widest_gaps[slot];
        return Metric::add(sum, gap == gap ? gap : simd::broadcast(stand_in));
    });
}

template <class Metric, int Rows>
[[gnu::always_inline]] inline void add_categories(Block<Rows>& block, const Packing& packing) {
    const Index first_word = packing.first_word();
    block.sweep(packing.numbers(), first_word, [&](Doubles sum, Doubles a, Doubles b, Index slot) {
        const auto differ = Metric::skips_missing ? (a < b) | (a > b) : a != b;
        return sum + (differ ? simd::broadcast(packing.weights[slot]) : Doubles{});
    });
    block.sweep(first_word, packing.slots(), [&](Doubles sum, Doubles a, Doubles b, Index slot) {
        const Packing::Word& word = packing.words[slot - first_word];
        const Bytes equal = Bytes(a) == Bytes(b);
        if constexpr (Metric::skips_missing) {
            return sum + word.weight * count_bytes(~equal & known_bytes(a) & known_bytes(b));
        } else {
            const auto columns = static_cast<double>(std::ssize(word.columns));
            return sum + word.weight * (columns - count_bytes(equal & known_bytes(b)));
        }
    });
}

/// Sets the sums to the weight of the columns that both rows of a pair have.
template <int Rows>
[[gnu::always_inline]] inline void weigh_shared(Block<Rows>& block, const Packing& packing,
                                                bool holes) {
    const Index first_word = packing.first_word();
    const double complete = holes ? 0 : packing.number_weight;
    block.each([&](Doubles& sum, int, Index) { sum = simd::broadcast(complete); });
    block.sweep(holes ? 0 : packing.numbers(), first_word,
                [&](Doubles sum, Doubles a, Doubles b, Index slot) {
                    const Doubles gap = a - b;
                    return sum + (gap == gap ? simd::broadcast(packing.weights[slot]) : Doubles{});
                });
    block.sweep(first_word, packing.slots(), [&](Doubles sum, Doubles a, Doubles b, Index slot) {
        const double weight = packing.words[slot - first_word].weight;
        return sum + weight * count_bytes(known_bytes(a) & known_bytes(b));
    });
}

/// Turns the sums from x.y into |x|^2 + |y|^2 - 2 x.y. Where that would lose three digits or more,
/// the pair's differences are summed after all.
template <class Metric, int Rows>
[[gnu::always_inline]] inline void products_to_squares(Block<Rows>& block, const Packing& packing) {
    const Index norms = packing.numbers() * width;
    Doubles doubts{};
    block.each([&](Doubles& sum, int r, Index lane) {
        const Doubles lengths = block.rows[r][norms] + simd::load(block.panel + norms + lane);
        sum = lengths - 2 * sum;
        const auto sure = sum > 1e-3 * lengths;
        sum = sure ? sum : simd::broadcast(-1.0);
        doubts = simd::min(doubts, sum);
    });
    if (simd::sum(doubts) == 0) return;
    Block<Rows> direct = block;
    direct.each([](Doubles& sum, int, Index) { sum = Doubles{}; });
    add_numbers<Metric>(direct, packing, {0, packing.numbers()}, false);
    block.each(
        [&](Doubles& sum, int r, Index lane) { sum = sum < 0 ? direct.sums[r][lane != 0] : sum; });
}

/// One step of the kernel: some of the numbers, and after the last of them all that remains.
struct Step {
    const Packing& packing;
    bool holes;
    const double* panel;
    Range numbers;
};

/// Continues the sums in `out`, whose rows are `stride` apart, and finishes them in the last step.
template <class Metric, bool Products, int Rows>
[[gnu::always_inline]] inline void advance(const Step& step, const double* const* rows, double* out,
                                           Index stride) {
    Block<Rows> block;
    block.panel = step.panel;
    for (int r = 0; r < Rows; ++r) block.rows[r] = rows[r];
    block.each([&](Doubles& sum, int r, Index lane) {
        sum = step.numbers.begin == 0 ? Doubles{} : simd::load(out + r * stride + lane);
    });
    const bool last = step.numbers.end == step.packing.numbers();
    if constexpr (Products) {
        block.sweep(step.numbers.begin, step.numbers.end,
                    [](Doubles sum, Doubles a, Doubles b, Index) { return sum + a * b; });
        if (last) products_to_squares<Metric>(block, step.packing);
    } else {
        add_numbers<Metric>(block, step.packing, step.numbers, step.holes);
    }
    if (last) {
        if constexpr (Metric::scaling == Scaling::range)
            add_categories<Metric>(block, step.packing);
        if constexpr (!Metric::skips_missing) {
            block.each([](Doubles& sum, int, Index) { sum = Metric::finish(sum); });
        }
    }
    block.each([&](Doubles& sum, int r, Index lane) { simd::store(out + r * stride + lane, sum); });
    if constexpr (Metric::skips_missing) {
        if (!last) return;
        weigh_shared(block, step.packing, step.holes);
        block.each([&](Doubles& shared, int r, Index lane) {
            double* entry = out + r * stride + lane;
            simd::store(entry, Metric::finish(simd::load(entry), shared));
        });
    }
}

/// The distances from `rows` to whole panels of `to`, starting at row `first`.
template <class Metric, bool Products = false>
void fill_panels(const Packing& packing, bool holes, std::span<const double* const> rows,
                 const PackedTable& to, Range cols, double* out, Index stride) {
    if constexpr (!Products && Metric::power == 2 && Metric::scaling != Scaling::range) {
        if (packing.with_norms)
            return fill_panels<Metric, true>(packing, holes, rows, to, cols, out, stride);
    }
    // This many numbers of a panel stay in the first-level cache while the rows pass.
    constexpr Index depth = 1024 / width;
    const Index count = std::ssize(rows);
    for (Index col = cols.begin; col < cols.end; col += width, out += width) {
        Step step{packing, holes, to.row(col), {}};
        do {
            step.numbers = {step.numbers.end,
                            std::min(step.numbers.end + depth, packing.numbers())};
            Index r = 0;
            // AVX-512 has the registers for twice as many sums.
            if constexpr (Products && simd::bytes == 64) {
                for (; r + 8 <= count; r += 8)
                    advance<Metric, Products, 8>(step, &rows[r], out + r * stride, stride);
            }
            for (; r + 4 <= count; r += 4) {
                advance<Metric, Products, 4>(step, &rows[r], out + r * stride, stride);
            }
            for (; r < count; ++r)
                advance<Metric, Products, 1>(step, &rows[r], out + r * stride, stride);
        } while (step.numbers.end < packing.numbers());
    }
}

}  // namespace covey::table_kernel
