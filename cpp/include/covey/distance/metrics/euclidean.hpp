// The straight-line distance. An offset in the data costs no precision.
#pragma once

#include <covey/distance/table_distance.hpp>

namespace covey {

struct Euclidean {
    static constexpr const char* name = "euclidean";
    static constexpr Scaling scaling = Scaling::none;
    static constexpr int power = 2;
    static constexpr bool skips_missing = false;

    static simd::Doubles add(simd::Doubles sum, simd::Doubles gap) { return sum + gap * gap; }
    static simd::Doubles finish(simd::Doubles sum) { return simd::sqrt(sum); }
};

template <>
struct Listed<Metrics, 2> {
    using type = Euclidean;
};

}  // namespace covey
