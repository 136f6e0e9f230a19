// Coordinates in which float suffices, whatever the data's offset and unit.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <covey/distance/squared.hpp>

namespace covey {

/// It affects only speed: whatever float cannot decide is decided in double.
struct Frame {
    std::vector<double> origin;
    std::vector<float> float_origin;
    /// A power of two, so that scaling is exact. A typical row has a length of about 1.
    double scale = 1;

    /// The frame that changes nothing, for rows that fit float as they are.
    explicit Frame(Index cols) : origin(cols), float_origin(cols) {}

    /// The origin is the mean of some rows, without those so far out that they would drag it away.
    template <class T>
    explicit Frame(const Points<T>& points) : float_origin(points.cols) {
        const T* anchor = central_row(points);
        origin.assign(anchor, anchor + points.cols);
        const Index count = std::min(points.rows, std::clamp(points.rows / 64, few, many));
        std::array<double, many> squares{};
        for (Index p = 0; p < count; ++p) {
            squares[p] = squared_distance(probe(points, p, count), anchor, points.cols);
        }
        auto sorted = squares;
        std::nth_element(sorted.begin(), sorted.begin() + count / 2, sorted.begin() + count);
        double spread = sorted[count / 2];
        // Mostly equal rows say nothing of the unit; then look on until one differs.
        for (Index i = 0; spread == 0 && i < points.rows; ++i) {
            spread = squared_distance(points.row(i), anchor, points.cols);
        }
        if (std::isnormal(spread)) {
            const int widest = std::numeric_limits<T>::max_exponent - 2;
            scale = std::ldexp(1.0, std::clamp(-std::ilogb(spread) / 2, -widest, widest));
            move_to_mean(points, std::span(squares).first(count), 4 * sorted[count / 2]);
        }
        if constexpr (std::is_same_v<T, float>) {
            for (Index c = 0; c < points.cols; ++c) {
                origin[c] = float_origin[c] = static_cast<float>(origin[c]);
            }
        }
    }

    template <class T>
    [[nodiscard]] float place(T value, Index c) const {
        return static_cast<float>((static_cast<double>(value) - origin[c]) * scale);
    }

    /// Columns `c` onwards of `row`, as many as fit a vector.
    [[nodiscard]] simd::Floats place_vector(const float* row, Index c) const {
        return (simd::load(row + c) - simd::load(&float_origin[c])) * static_cast<float>(scale);
    }

    [[nodiscard]] simd::Floats place_vector(const double* row, Index c) const {
        const auto half = [&](Index at) {
            return (simd::load(row + at) - simd::load(&origin[at])) * scale;
        };
        return simd::narrow(half(c), half(c + simd::lanes<double>));
    }

private:
    static constexpr Index few = 9;
    static constexpr Index many = 128;

    template <class T>
    static const T* probe(const Points<T>& points, Index p, Index count) {
        return points.row((2 * p + 1) * points.rows / (2 * count));
    }

    /// The medoid of a few rows, which is no stray unless most of them are.
    template <class T>
    static const T* central_row(const Points<T>& points) {
        const Index count = std::min(points.rows, few);
        std::array<double, few> sums{};
        for (Index a = 0; a < count; ++a) {
            for (Index b = 0; b < a; ++b) {
                const double distance = std::sqrt(squared_distance(
                    probe(points, a, count), probe(points, b, count), points.cols));
                sums[a] += distance;
                sums[b] += distance;
            }
        }
        return probe(points, std::min_element(sums.begin(), sums.begin() + count) - sums.begin(),
                     count);
    }

    template <class T>
    void move_to_mean(const Points<T>& points, std::span<const double> squares, double reach) {
        std::vector<double> sums(points.cols);
        double used = 0;
        for (Index p = 0; p < std::ssize(squares); ++p) {
            if (!(squares[p] < reach)) continue;
            const T* row = probe(points, p, std::ssize(squares));
            for (Index c = 0; c < points.cols; ++c) sums[c] += row[c] - origin[c];
            ++used;
        }
        // A shift of few bits keeps sums of whole numbers exact.
        const double factor = scale / std::max(used, 1.0);
        const double unit = 1 / scale;
        for (Index c = 0; c < points.cols; ++c) {
            origin[c] += static_cast<float>(sums[c] * factor) * unit;
        }
    }
};

}  // namespace covey
