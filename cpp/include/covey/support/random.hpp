// Random streams that give the same numbers on every platform, unlike <random>'s distributions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <covey/support/matrix.hpp>

namespace covey {

/// The output function of SplitMix64; also a good hash of one integer.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31U);
}

class Random {
public:
    explicit Random(std::uint64_t seed) : state_(mix_bits(seed + step)) {}

    /// An independent stream for one candidate, so that threads need not share a generator.
    [[nodiscard]] Random stream(Index id) const {
        return Random(state_ ^ mix_bits(static_cast<std::uint64_t>(id) + 1));
    }

    std::uint64_t bits() { return mix_bits(state_ += step); }
    /// Uniform on [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    double uniform(double low, double high) { return low + (high - low) * uniform(); }
    /// Uniform on 0 .. count - 1.
    Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }
    bool chance(double probability) { return uniform() < probability; }

    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

    /// An index drawn in proportion to the masses whose running totals are given.
    Index draw(std::span<const double> running_totals) {
        const double target = uniform() * running_totals.back();
        const auto found =
            std::upper_bound(running_totals.begin(), running_totals.end() - 1, target);
        return found - running_totals.begin();
    }

    /// `count` distinct numbers below `size`, in random order.
    std::vector<Index> distinct(Index count, Index size) {
        std::vector<Index> pool(size);
        std::iota(pool.begin(), pool.end(), Index{0});
        for (Index i = 0; i < count; ++i) std::swap(pool[i], pool[i + below(size - i)]);
        return {pool.begin(), pool.begin() + count};
    }

private:
    static constexpr std::uint64_t step = 0x9e3779b97f4a7c15ULL;
    std::uint64_t state_;
};

}  // namespace covey
