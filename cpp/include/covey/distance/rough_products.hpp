// Euclidean distances of wide rows from products of floats, which take half the time of doubles.
#pragma once

#include <covey/distance/packed_table.hpp>

namespace covey {

class RoughProducts final : public Dissimilarity {
public:
    using Finish = simd::Doubles (*)(simd::Doubles);

    /// `exact` holds `finish(squared distance)` between the first `depth` slots of `table`'s rows.
    RoughProducts(const Dissimilarity& exact, const PackedTable& table, Index depth, Finish finish,
                  Run& run)
        : Dissimilarity(exact.rows(), exact.cols(), exact.cost() / 2),
          exact_(exact),
          depth_(depth),
          finish_(finish),
          panels_((rows() + width - 1) / width * width * depth),
          lengths_(panels_.size() / depth) {
        const std::vector<double> centre = find_centre_and_unit(table);
        run.for_blocks(
            std::ssize(lengths_), rows_per_task(8 * depth), [&](Index begin, Index end, int) {
                for (Index first = begin; first < end; first += PackedTable::panel_rows) {
                    pack(table, centre, first);
                }
            });
    }

    void fill(IndexSpan rows, Index begin, Index end, double* out, Index stride) const override {
        for (Index col = begin; col < end; col = (col / width + 1) * width) {
            const Range cols{col, std::min(end, (col / width + 1) * width)};
            for (Index r = 0; r < std::ssize(rows); r += height) {
                const IndexSpan some = rows.subspan(r, std::min(height, std::ssize(rows) - r));
                double* corner = out + r * stride + (col - begin);
                if (!fill_block(some, cols, corner, stride))
                    exact_.fill(some, col, cols.end, corner, stride);
            }
        }
    }

    [[nodiscard]] Owner select(IndexSpan rows, IndexSpan cols) const override {
        return exact_.select(rows, cols);
    }

private:
    static constexpr Index lanes = simd::lanes<float>;
    static constexpr Index width = 2 * lanes;
    static constexpr Index height = 6;
    using Products = std::array<std::array<float, width>, height>;

    /// The mean of a few rows and their largest gap from it, so that shifted or rescaled data gives
    /// the same floats.
    std::vector<double> find_centre_and_unit(const PackedTable& table) {
        constexpr Index count = 8;
        std::vector<double> centre(depth_);
        const auto each_cell = [&](auto visit) {
            for (Index s = 0; s < count; ++s) {
                const double* row = table.row(s * rows() / count);
                for (Index j = 0; j < depth_; ++j)
                    visit(row[j * PackedTable::panel_rows], centre[j]);
            }
        };
        each_cell([](double cell, double& mean) { mean += cell / count; });
        each_cell(
            [&](double cell, double mean) { unit_ = std::max(unit_, std::abs(cell - mean)); });
        return centre;
    }

    [[nodiscard]] Index place_of(Index row) const {
        return (row - row % width) * depth_ + row % width;
    }

    void pack(const PackedTable& table, std::span<const double> centre, Index first) {
        static_assert(PackedTable::panel_rows == lanes);
        // Lanes past the table's end repeat rows, and are never read.
        const double* from = table.row(std::min(first, (rows() - 1) / lanes * lanes));
        float* to = &panels_[place_of(first)];
        const double factor = 1 / unit_;
        simd::Floats squares{};
        for (Index j = 0; j < depth_; ++j, from += lanes, to += width) {
            for (Index lane = 0; lane < lanes; ++lane)
                to[lane] = static_cast<float>((from[lane] - centre[j]) * factor);
            squares += simd::load(to) * simd::load(to);
        }
        simd::store(&lengths_[first], squares);
    }

    [[nodiscard]] Products multiply(IndexSpan rows, Index first_col) const {
        const float* starts[height];
        for (Index r = 0; r < height; ++r)
            starts[r] = &panels_[place_of(rows[std::min(r, std::ssize(rows) - 1)])];
        const float* panel = &panels_[place_of(first_col)];
        simd::Floats sums[height][2]{};
        for (Index slot = 0; slot < depth_ * width; slot += width) {
            const simd::Floats first = simd::load(panel + slot);
            const simd::Floats second = simd::load(panel + slot + lanes);
#pragma GCC unroll 6
            for (Index r = 0; r < height; ++r) {
                sums[r][0] += starts[r][slot] * first;
                sums[r][1] += starts[r][slot] * second;
            }
        }
        Products products;
#pragma GCC unroll 6
        for (Index r = 0; r < height; ++r) {
            simd::store(products[r].data(), sums[r][0]);
            simd::store(products[r].data() + lanes, sums[r][1]);
        }
        return products;
    }

    /// Returns false if |x|^2 + |y|^2 - 2 x.y lost two digits or left the range of floats.
    bool fill_block(IndexSpan rows, Range cols, double* out, Index stride) const {
        const Index first = cols.begin - cols.begin % width;
        Products squares = multiply(rows, first);
        for (Index r = 0; r < std::ssize(rows); ++r, out += stride) {
            unsigned sure = 0;
            for (Index lane = 0; lane < width; lane += lanes) {
                const simd::Floats lengths =
                    lengths_[rows[r]] + simd::load(&lengths_[first + lane]);
                const simd::Floats square = lengths - 2 * simd::load(&squares[r][lane]);
                sure |= simd::set_lanes(square > 0.01F * lengths + 1e-30F) << lane;
                simd::store(&squares[r][lane], square);
            }
            if (cols.holds(rows[r]) && std::isfinite(lengths_[rows[r]])) {
                squares[r][rows[r] - first] = 0;
                sure |= 1U << (rows[r] - first);
            }
            if (std::countr_one(sure >> (cols.begin - first)) < cols.size()) return false;
            double entries[width];
            for (Index lane = 0; lane < width; lane += simd::lanes<double>) {
                simd::store(entries + lane,
                            finish_(simd::load_doubles(&squares[r][lane]) * (unit_ * unit_)));
            }
            std::copy_n(entries + (cols.begin - first), cols.size(), out);
        }
        return true;
    }

    const Dissimilarity& exact_;
    Index depth_;
    Finish finish_;
    double unit_ = 0;
    /// The centred rows over `unit_`, in panels of `width` rows, each column by column.
    Eigen::VectorXf panels_;
    std::vector<float> lengths_;
};

}  // namespace covey
