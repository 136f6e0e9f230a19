// The sum of absolute differences.
#pragma once

#include <covey/distance/table_distance.hpp>

namespace covey {

struct Manhattan {
    static constexpr const char* name = "manhattan";
    static constexpr Scaling scaling = Scaling::none;
    static constexpr int power = 1;
    static constexpr bool skips_missing = false;

    static simd::Doubles add(simd::Doubles sum, simd::Doubles gap) {
        return sum + simd::max(gap, -gap);
    }
    static simd::Doubles finish(simd::Doubles sum) { return sum; }
};

template <>
struct Listed<Metrics, 3> {
    using type = Manhattan;
};

}  // namespace covey
