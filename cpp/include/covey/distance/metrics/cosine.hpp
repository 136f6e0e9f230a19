// One minus the cosine: half the squared distance between rows of length 1.
#pragma once

#include <covey/distance/table_distance.hpp>

namespace covey {

struct Cosine {
    static constexpr const char* name = "cosine";
    static constexpr Scaling scaling = Scaling::unit_length;
    static constexpr int power = 2;
    static constexpr bool skips_missing = false;

    static simd::Doubles add(simd::Doubles sum, simd::Doubles gap) { return sum + gap * gap; }
    /// A row of zeros has no direction, and is at 1 from every row.
    static simd::Doubles finish(simd::Doubles sum) {
        return sum == sum ? sum / 2 : simd::broadcast(1.0);
    }
};

template <>
struct Listed<Metrics, 4> {
    using type = Cosine;
};

}  // namespace covey
