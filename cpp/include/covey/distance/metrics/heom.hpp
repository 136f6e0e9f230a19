// The heterogeneous Euclidean-overlap metric (Wilson and Martinez; Eq. 2 of Villuendas-Rey et al.).
// A row with r missing cells is at sqrt(r) from itself.
#pragma once

#include <covey/distance/table_distance.hpp>

namespace covey {

struct Heom {
    static constexpr const char* name = "heom";
    static constexpr Scaling scaling = Scaling::range;
    static constexpr int power = 2;
    static constexpr bool skips_missing = false;

    static simd::Doubles add(simd::Doubles sum, simd::Doubles gap) { return sum + gap * gap; }
    static simd::Doubles finish(simd::Doubles sum) { return simd::sqrt(sum); }
};

template <>
struct Listed<Metrics, 0> {
    using type = Heom;
};

}  // namespace covey
