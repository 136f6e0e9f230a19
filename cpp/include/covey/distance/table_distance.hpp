// The dissimilarity between the rows of tables under a metric of `distance/metrics/`.
#pragma once

#include <memory>
#include <utility>

#include <covey/distance/rough_products.hpp>
#include <covey/distance/table_kernel.hpp>
#include <covey/support/listed.hpp>

namespace covey {

class TableDistance final : public Dissimilarity {
public:
    using Starts = std::span<const double* const>;
    using Kernel = void (*)(const Packing&, bool, Starts, const PackedTable&, Range, double*,
                            Index);
    using Rows = std::shared_ptr<const PackedTable>;

    /// `finish` turns a sum of squared gaps into the distance; it is null for other powers.
    TableDistance(Kernel kernel, RoughProducts::Finish finish,
                  std::shared_ptr<const Packing> packing, Rows from, Rows to)
        : Dissimilarity(from->rows(), to->rows(), packing->slots() + 4),
          kernel_(kernel),
          finish_(finish),
          packing_(std::move(packing)),
          from_(std::move(from)),
          to_(std::move(to)) {}

    void fill(IndexSpan rows, Index begin, Index end, double* out, Index stride) const override {
        const double* starts[Tile::max_rows];
        for (Index first = 0; first < std::ssize(rows); first += Tile::max_rows) {
            const Index count = std::min(Tile::max_rows, std::ssize(rows) - first);
            for (Index r = 0; r < count; ++r) starts[r] = from_->row(rows[first + r]);
            fill_rows(Starts(starts, count), {begin, end}, out + first * stride, stride);
        }
    }

    [[nodiscard]] Owner select(IndexSpan rows, IndexSpan cols) const override {
        const Rows from = part_of(from_, rows);
        const bool square = from_ == to_ && std::ranges::equal(rows, cols);
        return std::make_unique<TableDistance>(kernel_, finish_, packing_, from,
                                               square ? from : part_of(to_, cols));
    }

    [[nodiscard]] Owner rough(Run& run) const override {
        const Index numbers = packing_->numbers();
        const bool only_numbers = packing_->first_word() == numbers && packing_->words.empty();
        const bool wide = numbers >= Packing::many_numbers;
        if (finish_ == nullptr || !only_numbers || !wide || from_ != to_ || from_->holes())
            return nullptr;
        return std::make_unique<RoughProducts>(*this, *from_, numbers, finish_, run);
    }

private:
    static constexpr Index width = PackedTable::panel_rows;

    static Rows part_of(const Rows& table, IndexSpan rows) {
        const bool in_order = std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end();
        if (rows.empty() || (in_order && std::ssize(rows) == table->rows())) return table;
        return std::make_shared<PackedTable>(*table, rows);
    }

    void fill_rows(Starts rows, Range cols, double* out, Index stride) const {
        const bool holes = from_->holes() || to_->holes();
        for (Index col = cols.begin; col < cols.end;) {
            const Index skipped = col % width;
            Index count = (cols.end - col) / width * width;
            if (skipped == 0 && count > 0) {
                kernel_(*packing_, holes, rows, *to_, {col, col + count}, out, stride);
            } else {
                double panel[Tile::max_rows * width];
                kernel_(*packing_, holes, rows, *to_, {col - skipped, col + 1}, panel, width);
                count = std::min(width - skipped, cols.end - col);
                for (Index r = 0; r < std::ssize(rows); ++r) {
                    std::copy_n(panel + r * width + skipped, count, out + r * stride);
                }
            }
            col += count;
            out += count;
        }
    }

    Kernel kernel_;
    RoughProducts::Finish finish_;
    std::shared_ptr<const Packing> packing_;
    Rows from_;
    Rows to_;
};

/// The list of `distance/metrics.hpp`. A metric has a `name`, a `scaling`, the `power` to which it
/// raises gaps, `add(sum, gap)` and `finish(sum)`; with power 2, `add` must add the gap's square.
/// Unequal categories add their column's weight. A missing cell counts as the widest gap, unless
/// `skips_missing`: then `finish` also gets the weight of the columns that counted.
struct Metrics;

/// The distances from the rows of `from` to the rows of `to`. The tables are copied.
template <class Metric>
Dissimilarity::Owner table_distance(const Table& from, const Table& to, const Columns& columns,
                                    Run& run) {
    require(from.numbers.cols == to.numbers.cols && from.codes.cols == to.codes.cols,
            "the tables must have the same columns");
    const auto packing = std::make_shared<Packing>(from, columns, Metric::scaling, Metric::power);
    const auto rows = std::make_shared<PackedTable>(from, *packing, run);
    const auto cols = &from == &to ? rows : std::make_shared<PackedTable>(to, *packing, run);
    RoughProducts::Finish finish = nullptr;
    if constexpr (Metric::power == 2 && !Metric::skips_missing) finish = &Metric::finish;
    return std::make_unique<TableDistance>(&table_kernel::fill_panels<Metric>, finish, packing,
                                           rows, cols);
}

/// The distances within one table, with its own ranges and one optional weight for each column.
template <class Metric>
Dissimilarity::Owner table_distance(const Table& table, std::vector<double> weights = {}) {
    Run run;
    Columns columns = Metric::scaling == Scaling::range ? measure_columns(table) : Columns{};
    columns.weights = std::move(weights);
    return table_distance<Metric>(table, table, columns, run);
}

}  // namespace covey
