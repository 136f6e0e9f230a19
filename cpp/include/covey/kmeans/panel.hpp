// Centres prepared for the tile kernels, and how far their scores can be from the truth.
#pragma once

#include <covey/distance/short_product.hpp>
#include <covey/support/lookahead.hpp>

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
        rounded_ = rounded && round_centers(centers, frame);
        if (rounded_) return;
        // Rounding x and c to float costs at most 2^-22 |x| |x - c|, which is split in two here.
        center_error.assign(count_, 0);
        row_error = 0x1p-32F;
        relative_error = 0x1p-12F + static_cast<float>(cols_ + 8) * 0x1p-23F;
    }

    [[nodiscard]] bool rounded() const { return rounded_; }
    [[nodiscard]] Index size() const { return count_; }
    [[nodiscard]] const float* placed(Index j) const { return &placed_[j * cols_]; }

    /// About how often `score` lets the lookahead take a step.
    [[nodiscard]] Index steps() const { return 1 + count_ * cols_ / (rounded_ ? 48 : 16); }

    /// Calls `visit(j, scores)` for each centre in order.
    template <class Visit>
    [[gnu::always_inline]] void score(const TileColumn* tile, const TileColumn& norms,
                                      Lookahead::Cursor ahead, Visit visit) const {
        if (!rounded_) {
            direct_scores(tile, cols_, placed_.data(), count_, visit, [&] { ahead.step(); });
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
                                finish, [&] { ahead.step(); });
    }

private:
    /// Fails if a centre is too far out for float.
    bool round_centers(const Matrix<double>& centers, const Frame& frame) {
        pairs_.resize(count_, cols_);
        offsets_.resize(count_);
        double_steps_.resize(count_);
        center_error.resize(count_);
        std::vector<float> buffer(cols_);
        float mean_norm = 0;
        for (Index j = 0; j < count_; ++j) {
            pairs_.set(j, &centers(j, 0), frame, buffer.data());
            mean_norm += pairs_.norm(j) / static_cast<float>(count_);
        }
        if (!(mean_norm * static_cast<float>(count_) < 1e35F)) return false;
        // 2 |x| |c| <= t |x|^2 + |c|^2 / t for any t, and it is tight at t = |c| / |x|. In many
        // columns centres are far shorter than rows, whose length is about 1.
        const float balance = std::clamp(std::sqrt(mean_norm), 1.0F / 16, 1.0F);
        const float summing_error = (static_cast<float>(cols_) / tile_lanes + 32) * 0x1p-23F;
        const float center_share = short_product::error(cols_) / balance + summing_error;
        row_error = short_product::error(cols_) * balance + summing_error;
        relative_error = 0x1p-20F;
        for (Index j = 0; j < count_; ++j) {
            const float norm = pairs_.norm(j);
            offsets_[j] = norm * (1 - center_share);
            center_error[j] = 2 * norm * center_share;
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
