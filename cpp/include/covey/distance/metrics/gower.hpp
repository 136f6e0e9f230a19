// Gower's dissimilarity: the mean gap over the columns that both rows have.
#pragma once

#include <covey/distance/table_distance.hpp>

namespace covey {

struct Gower {
    static constexpr const char* name = "gower";
    static constexpr Scaling scaling = Scaling::range;
    static constexpr int power = 1;
    static constexpr bool skips_missing = true;

    static simd::Doubles add(simd::Doubles sum, simd::Doubles gap) {
        return sum + simd::max(gap, -gap);
    }
    /// Rows that share no column are at 1.
    static simd::Doubles finish(simd::Doubles sum, simd::Doubles shared) {
        return shared > 0 ? sum / shared : simd::broadcast(1.0);
    }
};

template <>
struct Listed<Metrics, 1> {
    using type = Gower;
};

}  // namespace covey
