// The nearest-centre kernel. Low precision narrows the choice and double settles close calls, so
// the label is always the one that `squared_distance` gives, the first of equals.
#pragma once

#include <covey/kmeans/panel.hpp>

namespace covey {

/// Points with what the kernel needs of them. It is only read, so workers can share one.
template <class T>
struct PreparedPoints {
    Points<T> points;
    Frame frame;
    /// Empty for narrow rows, or for a single pass.
    short_product::RoundedRows rounded;

    explicit PreparedPoints(const Points<T>& rows) : points(rows), frame(rows) {}

    /// For many passes: a copy at two bytes a value spares each of them most of its reading.
    PreparedPoints(const Points<T>& rows, Run& run) : PreparedPoints(rows) {
        if (!short_product::pays(rows.cols)) return;
        rounded.resize(rows.rows, rows.cols);
        run.for_blocks(rows.rows, rows_per_task(4 * rows.cols), [&](Index begin, Index end, int) {
            std::vector<float> buffer(rows.cols);
            for (Index i = begin; i < end; ++i) rounded.set(i, rows.row(i), frame, buffer.data());
        });
    }

    void prepare(CenterPanel& panel, const Matrix<double>& centers) const {
        // Rounding rows on the way costs about as much as scoring a dozen centres in float.
        const bool worth_rounding = short_product::pays(points.cols) && centers.rows() >= 16;
        panel.prepare(centers, frame, !rounded.empty() || worth_rounding);
    }
};

/// A tile's nearest centres. Distances are in frame units.
struct Nearest {
    std::array<Label, tile_rows> label;
    /// At least the distance to that centre.
    std::array<float, tile_rows> upper;
    /// At most the distance to any other.
    std::array<float, tile_rows> lower;
};

/// One worker's kernel and buffers.
template <class T>
class NearestFinder {
public:
    explicit NearestFinder(const PreparedPoints<T>& prepared)
        : points_(prepared.points), prepared_(&prepared), tile_(points_.cols) {}

    /// Calls `use(row, label, upper, lower)` for each of `ids`.
    template <class Use>
    void for_each(std::span<const Label> ids, const Matrix<double>& centers,
                  const CenterPanel& panel, Use use) {
        scores_.resize(panel.size());

        for (Index first = 0; first < std::ssize(ids); first += tile_rows) {
            const auto count =
                static_cast<int>(std::min<Index>(tile_rows, std::ssize(ids) - first));
            const TileColumn norms = pack(&ids[first], count, panel.rounded());
            find(&ids[first], count, ids.subspan(first + count), norms, centers, panel);
            for (int r = 0; r < count; ++r) {
                use(ids[first + r], found_.label[r], found_.upper[r], found_.lower[r]);
            }
        }
    }

    /// A buffer for the caller's list of rows.
    std::vector<Label> ids;

private:
    /// Fills the tile and returns its rows' squared lengths.
    TileColumn pack(const Label* rows, int count, bool rounded) {
        if (!rounded) {
            pack_tile(points_, prepared_->frame, rows, count, tile_.data());
            return squared_norms(tile_.data(), points_.cols);
        }
        if (!prepared_->rounded.empty()) return prepared_->rounded.pack(rows, count, tile_.data());
        just_rounded_.resize(tile_rows, points_.cols);
        buffer_.resize(points_.cols);
        std::array<Label, tile_rows> places;
        for (int r = 0; r < count; ++r) {
            places[r] = r;
            just_rounded_.set(r, points_.row(rows[r]), prepared_->frame, buffer_.data());
        }
        return just_rounded_.pack(places.data(), count, tile_.data());
    }

    Lookahead::Cursor look_ahead(std::span<const Label> next, Index steps) {
        next = next.first(std::min<std::size_t>(tile_rows, next.size()));
        const auto& rounded = prepared_->rounded;
        if (rounded.empty())
            return lookahead_.plan(points_.data, points_.cols * sizeof(T), next, steps);
        return lookahead_.plan(rounded.data(), 4 * short_product::pair_count(points_.cols), next,
                               steps);
    }

    /// Fills `found_` for `rows`, while the `next` ones are fetched from memory.
    void find(const Label* rows, int count, std::span<const Label> next, const TileColumn& norms,
              const Matrix<double>& centers, const CenterPanel& panel) {
        // Finite, so that an overflowing score cannot become an infinite lower bound.
        const auto far = simd::broadcast(1e37F);
        TileColumn best{{far, far}};
        TileColumn second{{far, far}};
        std::array<simd::Ints, 2> label{};
        TileColumn* const kept = scores_.data();
        const auto rank = [&](Index j, const TileColumn& scores) __attribute__((always_inline)) {
            const auto candidate = simd::broadcast(static_cast<Label>(j));
            for (int h = 0; h < 2; ++h) {
                kept[j].half[h] = scores.half[h];
                label[h] = scores.half[h] < best.half[h] ? candidate : label[h];
                second.half[h] = simd::min(second.half[h], simd::max(best.half[h], scores.half[h]));
                best.half[h] = simd::min(best.half[h], scores.half[h]);
            }
        };
        panel.score(tile_.data(), norms, look_ahead(next, panel.steps()), rank);

        TileColumn slack;
        TileColumn reach;
        unsigned unsure = 0;
        for (int h = 0; h < 2; ++h) {
            const int at = h * tile_lanes;
            simd::store(&found_.label[at], label[h]);
            slack.half[h] = norms.half[h] * panel.row_error + 1e-30F;
            const auto own_error = simd::generate(
                [&](std::size_t lane) { return panel.center_error[found_.label[at + lane]]; });
            const auto upper =
                (best.half[h] + slack.half[h] + own_error) * (1 + panel.relative_error);
            const auto lower = (second.half[h] - slack.half[h]) * (1 - panel.relative_error);
            simd::store(&found_.upper[at], simd::sqrt(simd::max(upper, simd::Floats{})));
            simd::store(&found_.lower[at], simd::sqrt(simd::max(lower, simd::Floats{})));
            reach.half[h] = upper * (1 + 2 * panel.relative_error) + slack.half[h];
            unsure |= simd::set_lanes(~(lower > upper)) << static_cast<unsigned>(at);
        }
        simd::for_each_lane(unsure, [&](int r) {
            if (r < count) settle(r, points_.row(rows[r]), centers, panel, reach[r], slack[r]);
        });
    }

    /// Measures exactly the centres that scored within `reach`; an overflow rules out none.
    void settle(int r, const T* row, const Matrix<double>& centers, const CenterPanel& panel,
                float reach, float slack) {
        double best = infinity;
        double second = infinity;
        float others = 1e37F;
        if (!(reach < others)) reach = std::numeric_limits<float>::infinity();
        for (Index j = 0; j < panel.size(); ++j) {
            const float score = scores_[j][r];
            if (score > reach) {
                others = std::min(others, score);
                continue;
            }
            const double exact = squared_distance(row, &centers(j, 0), points_.cols);
            second = std::min(second, std::max(best, exact));
            if (exact < best) {
                best = exact;
                found_.label[r] = static_cast<Label>(j);
            }
        }
        require(best < infinity, "the values are not finite, or too large: their squares overflow");
        const float rest = std::sqrt(std::max(0.0F, (others - slack) * (1 - panel.relative_error)));
        found_.upper[r] =
            static_cast<float>(std::sqrt(best) * prepared_->frame.scale * (1 + 0x1p-22)) + 1e-30F;
        found_.lower[r] = std::min(
            rest, static_cast<float>(std::sqrt(second) * prepared_->frame.scale * (1 - 0x1p-22)));
    }

    Points<T> points_;
    const PreparedPoints<T>* prepared_;
    Lookahead lookahead_;
    short_product::RoundedRows just_rounded_;
    std::vector<float> buffer_;
    std::vector<TileColumn> tile_;
    std::vector<TileColumn> scores_;
    Nearest found_{};
};

}  // namespace covey
