// Squared Euclidean distance in double: the value that the fast kernels must agree with.
#pragma once

#include <covey/support/pages.hpp>
#include <covey/support/run.hpp>
#include <covey/support/simd.hpp>

namespace covey {

template <class A, class B>
[[gnu::always_inline]] inline double squared_distance(const A* a, const B* b, Index cols) {
    constexpr Index step = simd::lanes<double>;
    double total = 0;
    Index c = 0;
    if (cols >= 2 * step) {
        simd::Doubles even{};
        simd::Doubles odd{};
        for (; c + 2 * step <= cols; c += 2 * step) {
            const auto first = simd::load_doubles(a + c) - simd::load_doubles(b + c);
            const auto second = simd::load_doubles(a + c + step) - simd::load_doubles(b + c + step);
            even += first * first;
            odd += second * second;
        }
        total = simd::sum(even + odd);
    }
    // The fixed bound lets the compiler unroll instead of vectorising a loop this short.
    for (Index rest = 1; rest < 2 * step && c < cols; ++rest, ++c) {
        const double difference = static_cast<double>(a[c]) - static_cast<double>(b[c]);
        total += difference * difference;
    }
    return total;
}

/// The weighted sum of squared distances from each row to its centre.
template <class T>
double sum_of_squares(const Points<T>& points, const Matrix<double>& centers, const Labels& labels,
                      Run& run) {
    return run.sum_blocks(points.rows, rows_per_task(4 * points.cols), [&](Index begin, Index end) {
        double total = 0;
        for (Index i = begin; i < end; ++i) {
            total += points.weight(i) *
                     squared_distance(points.row(i), &centers(labels[i], 0), points.cols);
        }
        return total;
    });
}

/// Each row's squared distance to its centre.
template <class T>
std::vector<double> squared_errors(const Points<T>& points, const Matrix<double>& centers,
                                   const Labels& labels, Run& run) {
    std::vector<double> errors = large_vector<double>(points.rows);
    run.for_blocks(points.rows, rows_per_task(4 * points.cols), [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
            errors[i] = squared_distance(points.row(i), &centers(labels[i], 0), points.cols);
        }
    });
    return errors;
}

}  // namespace covey
