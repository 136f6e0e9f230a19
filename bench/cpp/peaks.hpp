// Timing, and what this machine can do at best.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include <covey/support/run.hpp>
#include <covey/support/simd.hpp>

namespace covey::bench {

/// The best of up to five calls; repeats end once half a second is spent.
inline double best_seconds(FunctionRef<void()> action) {
    const Run clock;
    double best = infinity;
    for (int call = 0; call < 5 && clock.seconds() < 0.5; ++call) {
        const double start = clock.seconds();
        action();
        best = std::min(best, clock.seconds() - start);
    }
    return best;
}

/// Keeps the compiler from dropping the work that gave `value`.
inline void keep(double value) { [[maybe_unused]] const volatile double kept = value; }

/// Single-precision operations per second, from chains of multiply-adds that never leave the
/// registers.
inline double peak_flops(Run& run) {
    constexpr int chains = 12;
    constexpr Index steps = Index{1} << 19;
    const Index tasks = Index{16} * run.threads();
    const auto spin = [](Index task, Index) {
        std::array<simd::Floats, chains> sums{};
        for (int c = 0; c < chains; ++c) sums[c] += static_cast<float>(task + c);
        for (Index step = 0; step < steps; ++step) {
            for (simd::Floats& sum : sums) sum = sum * 0.999F + 0.5F;
        }
        return static_cast<double>(
            simd::sum(std::accumulate(sums.begin(), sums.end(), simd::Floats{})));
    };
    const double seconds = best_seconds([&] { keep(run.sum_blocks(tasks, 1, spin)); });
    return 2.0 * chains * simd::lanes<float> * steps * static_cast<double>(tasks) / seconds;
}

/// Bytes per second, from summing an array larger than the caches.
inline double peak_bandwidth(Run& run) {
    const Eigen::VectorXd values = Eigen::VectorXd::Ones(Index{1} << 26);
    const auto add = [&](Index begin, Index end) {
        return values.segment(begin, end - begin).sum();
    };
    const double seconds = best_seconds([&] { keep(run.sum_blocks(values.size(), 1 << 18, add)); });
    return sizeof(double) * static_cast<double>(values.size()) / seconds;
}

}  // namespace covey::bench
