// Centres prepared for the tile kernels, and how far their scores can be from the truth.
#pragma once

#include <covey/distance/short_product.hpp>

namespace covey {

/// With `slack = row_error * |x|^2`, a row's squared distance to centre j lies between
/// `(score - slack) * (1 - relative_error)` and `(score + slack + center_error[j]) * (1 +
/// relative_error)`.
class CenterPanel {
public:
    float row_error = 0;
    float relative_error = 0;
    std::vector<float> center_error;

    /// `rounded` asks for 16-bit products; `rounded()` tells whether the centres allow them.
    void prepare(const Matrix<double>& centers, const Frame& frame, bool rounded) {
        count_ = centers.rows();
        cols_ = centers.cols();
        placed_.resize(centers.size());
        for (Index j = 0; j < count_; ++j) {
            for (Index c = 0; c < cols_; ++c)
                placed_[j * cols_ + c] = frame.place(centers(j, c), c);
        }
        center_error.assign(count_, 0);
        const float summing_error = static_cast<float>(cols_ + 8) * 0x1p-23F;
        row_error = short_product::error(cols_) + summing_error;
        relative_error = 0x1p-20F;
        rounded_ = rounded && round_centers(centers, frame);
        if (!rounded_) {
            // Rounding x and c to float costs at most 2^-22 |x| |x - c|, which is split in two
            // here.
            row_error = 0x1p-32F;
            relative_error = 0x1p-12F + summing_error;
        }
    }

    [[nodiscard]] bool rounded() const { return rounded_; }
    [[nodiscard]] Index size() const { return count_; }
    [[nodiscard]] const float* placed(Index j) const { return &placed_[j * cols_]; }

    /// Calls `visit(j, scores)` for each centre in order.
    template <class Visit>
    [[gnu::always_inline]] void score(const TileColumn* tile, const TileColumn& norms,
                                      Visit visit) const {
        if (!rounded_) {
            direct_scores(tile, cols_, placed_.data(), count_, visit);
            return;
        }
        const TileColumn steps{
            {short_product::step_of(norms.half[0]), short_product::step_of(norms.half[1])}};
        const auto finish = [&](Index j, TileColumn values) __attribute__((always_inline)) {
            for (int h = 0; h < 2; ++h) {
                values.half[h] = (norms.half[h] + offsets_[j]) -
                                 values.half[h] * steps.half[h] * double_steps_[j];
            }
            visit(j, values);
        };
        short_product::multiply(tile, short_product::pair_count(cols_), pairs_.data(), count_,
                                finish);
    }

private:
    /// Fails if a centre is too far out for float.
    bool round_centers(const Matrix<double>& centers, const Frame& frame) {
        pairs_.resize(count_, cols_);
        offsets_.resize(count_);
        double_steps_.resize(count_);
        std::vector<float> buffer(cols_);
        for (Index j = 0; j < count_; ++j) {
            pairs_.set(j, &centers(j, 0), frame, buffer.data());
            const float norm = pairs_.norm(j);
            if (!(norm < 1e36F)) return false;
            offsets_[j] = norm * (1 - row_error);
            center_error[j] = 2 * norm * row_error;
            double_steps_[j] = 2 * short_product::step_of(norm);
        }
        return true;
    }

    Index count_ = 0;
    Index cols_ = 0;
    bool rounded_ = false;
    std::vector<float> placed_;
    short_product::RoundedRows pairs_;
    std::vector<float> offsets_;
    std::vector<float> double_steps_;
};

}  // namespace covey
