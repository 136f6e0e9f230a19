// The matrix types, and the view of weighted rows that every algorithm reads.
#pragma once

#include <Eigen/Core>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace covey {

using Index = Eigen::Index;
using Label = std::int32_t;
using Labels = std::vector<Label>;
/// One byte a row, so that threads can write neighbouring entries.
using Mask = std::vector<std::uint8_t>;
/// One weight a row; empty means that all are 1.
using Weights = std::span<const double>;

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using MatrixView = Eigen::Map<const Matrix<T>>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Throws `std::invalid_argument` with `message` unless `condition` holds.
inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

/// Keeps 16 bits of a score, so that rounding errors do not decide between equal ones.
inline double round_to_bits(double value) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::round(std::ldexp(fraction, 16)), exponent - 16);
}

inline void check_weights(Weights weights, Index rows) {
    if (weights.empty()) return;
    require(std::ssize(weights) == rows, "there must be one weight for each row");
    double total = 0;
    for (const double weight : weights) {
        require(weight >= 0 && std::isfinite(weight), "weights must be finite and not negative");
        total += weight;
    }
    require(total > 0, "all weights are zero");
}

/// Contiguous weighted rows. It owns nothing.
template <class T>
struct Points {
    const T* data = nullptr;
    Index rows = 0;
    Index cols = 0;
    Weights weights = {};

    [[nodiscard]] const T* row(Index i) const { return data + i * cols; }
    [[nodiscard]] double weight(Index i) const { return weights.empty() ? 1.0 : weights[i]; }
    [[nodiscard]] MatrixView<T> matrix() const { return {data, rows, cols}; }

    [[nodiscard]] double total_weight() const {
        if (weights.empty()) return static_cast<double>(rows);
        // Not Eigen's sum, whose order depends on the alignment of the caller's memory.
        return std::reduce(weights.begin(), weights.end());
    }
};

template <class T>
Points<T> points_of(const Matrix<T>& matrix, Weights weights = {}) {
    return {matrix.data(), matrix.rows(), matrix.cols(), weights};
}

/// A caller's Eigen matrix as `Points`, with its shape and weights checked. It is copied only if
/// it is not contiguous and row-major.
template <class T>
class Input {
public:
    template <class Derived>
    explicit Input(const Eigen::MatrixBase<Derived>& matrix, Weights weights = {})
        : points_{nullptr, matrix.rows(), matrix.cols(), weights} {
        static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                      "points must be float or double");
        require(matrix.rows() > 0 && matrix.cols() > 0, "the matrix has no rows or no columns");
        require(matrix.rows() <= std::numeric_limits<Label>::max(),
                "the matrix has more than 2^31 - 1 rows");
        check_weights(weights, matrix.rows());
        if constexpr (Derived::IsRowMajor && (Derived::Flags & Eigen::DirectAccessBit) != 0) {
            if (matrix.innerStride() == 1 && matrix.outerStride() == matrix.cols()) {
                points_.data = matrix.derived().data();
                return;
            }
        }
        copy_ = matrix;
        points_.data = copy_.data();
    }
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    [[nodiscard]] const Points<T>& points() const { return points_; }

private:
    Points<T> points_;
    Matrix<T> copy_;
};

template <class Derived>
Input(const Eigen::MatrixBase<Derived>&, Weights = {}) -> Input<typename Derived::Scalar>;

}  // namespace covey
