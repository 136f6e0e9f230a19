// The check for NaN and infinity.
#pragma once

#include <covey/support/run.hpp>

namespace covey {

template <class T>
bool all_finite(const Points<T>& points, Run& run) {
    constexpr Index values_per_task = Index{1} << 17;
    const auto poison = [&](Index begin, Index end) {
        // Zero times a finite value is zero, and times anything else NaN.
        using Values = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
        return static_cast<double>((Values(points.data + begin, end - begin) * T{0}).sum());
    };
    return run.sum_blocks(points.rows * points.cols, values_per_task, poison) == 0;
}

template <class T>
void require_finite(const Points<T>& points, Run& run) {
    require(all_finite(points, run), "the points contain NaN or infinity");
}

/// The public entry of a method: checks the caller's matrix and weights, then calls
/// `method(points, run)`.
template <class Derived, class Options, class Method>
auto run_checked(const Eigen::MatrixBase<Derived>& matrix, const Options& options, Method method) {
    const Input input(matrix, options.weights);
    Run run(options.control);
    require_finite(input.points(), run);
    return method(input.points(), run);
}

}  // namespace covey
