// A table in the layout that the distance kernel reads: scaled, in panels of a few rows, each
// panel column by column, with eight small category codes to a 64-bit word.
#pragma once

#include <atomic>
#include <bit>
#include <memory>
#include <new>

#include <covey/distance/dissimilarity.hpp>
#include <covey/distance/table.hpp>
#include <covey/support/pages.hpp>
#include <covey/support/simd.hpp>

namespace covey {

/// Where each column goes. A packed row holds the numbers, then the codes of columns with many
/// levels (one to a slot), then the words.
struct Packing {
    /// Up to eight code columns of one weight.
    struct Word {
        Indices columns;
        double weight;
    };
    static constexpr Index many_numbers = 24;
    static constexpr std::uint8_t missing_byte = 255;
    static constexpr std::uint8_t unseen_byte = 254;

    Scaling scaling;
    std::vector<double> origins;
    std::vector<double> factors;
    /// The gap that stands for a missing number: the whole range, weighted.
    std::vector<double> widest_gaps;
    Indices wide_columns;
    /// Of the numbers and the wide columns.
    std::vector<double> weights;
    std::vector<Word> words;
    double number_weight = 0;
    /// Many squared gaps are summed faster as products, for which a row ends in its squared length.
    bool with_norms;

    /// A weight multiplies a gap's `power`, so the numbers are stretched by its root.
    Packing(const Table& table, const Columns& columns, Scaling scaling, int power)
        : scaling(scaling),
          with_norms(power == 2 && scaling != Scaling::range &&
                     table.numbers.cols >= many_numbers) {
        check(table, columns);
        const auto weight_of = [&](Index j) {
            return columns.weights.empty() ? 1.0 : columns.weights[j];
        };
        for (Index j = 0; j < table.numbers.cols; ++j) {
            const double stretch = power == 2 ? std::sqrt(weight_of(j)) : weight_of(j);
            const double range = scaling == Scaling::range ? columns.high[j] - columns.low[j] : 1;
            origins.push_back(scaling == Scaling::range && range > 0 ? columns.low[j] : 0);
            factors.push_back(range > 0 ? stretch / range : 0);
            widest_gaps.push_back(stretch);
            weights.push_back(weight_of(j));
            number_weight += weight_of(j);
        }
        for (Index j = 0; j < table.codes.cols; ++j) {
            place_codes(j, columns.levels[j], weight_of(table.numbers.cols + j));
        }
    }

    [[nodiscard]] Index numbers() const { return std::ssize(factors); }
    [[nodiscard]] Index first_word() const { return std::ssize(weights); }
    [[nodiscard]] Index slots() const { return first_word() + std::ssize(words) + with_norms; }

private:
    void check(const Table& table, const Columns& columns) const {
        const Index count = table.numbers.cols + table.codes.cols;
        require(count > 0 && table.rows() > 0, "the table has no rows or no columns");
        require(scaling == Scaling::range || table.codes.cols == 0,
                "this metric takes no categories");
        require(scaling != Scaling::range || (std::ssize(columns.low) == table.numbers.cols &&
                                              columns.high.size() == columns.low.size() &&
                                              std::ssize(columns.levels) == table.codes.cols),
                "each column needs its range or its number of levels");
        require(columns.weights.empty() || std::ssize(columns.weights) == count,
                "there must be one weight for each column");
        check_weights(columns.weights, count);
    }

    void place_codes(Index column, Index levels, double weight) {
        if (levels > unseen_byte) {
            wide_columns.push_back(column);
            weights.push_back(weight);
            return;
        }
        const auto open = std::find_if(words.begin(), words.end(), [&](const Word& word) {
            return word.weight == weight && word.columns.size() < sizeof(std::uint64_t);
        });
        if (open == words.end()) {
            words.push_back({{column}, weight});
        } else {
            open->columns.push_back(column);
        }
    }
};

class PackedTable {
public:
    static constexpr Index panel_rows = Index{2} * simd::lanes<double>;

    PackedTable(const Table& table, const Packing& packing, Run& run)
        : PackedTable(table.rows(), packing.slots()) {
        table.check();
        std::atomic<bool> holes = false;
        run.for_blocks(rows_, rows_per_task(4 * slots_), [&](Index begin, Index end, int) {
            for (Index first = begin; first < end; first += panel_rows) {
                const Range rows{first, std::min(end, first + panel_rows)};
                if (pack_numbers(table, packing, rows)) holes = true;
                if (packing.scaling == Scaling::unit_length) normalise(rows, packing.numbers());
                if (packing.with_norms) pack_norms(rows, packing.numbers());
                pack_codes(table, packing, rows);
            }
        });
        holes_ = holes;
        require(!holes_ || packing.scaling == Scaling::range,
                "the table contains NaN or other missing cells; the heom and gower metrics accept "
                "them");
    }

    PackedTable(const PackedTable& source, IndexSpan rows)
        : PackedTable(std::ssize(rows), source.slots_) {
        holes_ = source.holes_;
        for (Index i = 0; i < rows_; ++i) {
            const double* from = source.row(rows[i]);
            double* to = slots_of(i);
            for (Index slot = 0; slot < slots_ * panel_rows; slot += panel_rows) {
                std::memcpy(to + slot, from + slot, sizeof(double));
            }
        }
    }

    [[nodiscard]] Index rows() const { return rows_; }
    /// Whether a number may be missing.
    [[nodiscard]] bool holes() const { return holes_; }
    /// The first slot of a row; its others follow `panel_rows` apart.
    [[nodiscard]] const double* row(Index i) const { return slots_of(i); }

private:
    static constexpr std::size_t alignment = 64;

    PackedTable(Index rows, Index slots) : rows_(rows), slots_(slots) {
        const Index panels = (rows + panel_rows - 1) / panel_rows;
        const Index size = panels * panel_rows * slots;
        std::size_t bytes = size * sizeof(double) + alignment;
        memory_ = large_array<double>(bytes / sizeof(double));
        void* start = memory_.get();
        panels_ = static_cast<double*>(std::align(alignment, size * sizeof(double), start, bytes));
        if (panels > 0) std::fill_n(panels_ + size - panel_rows * slots, panel_rows * slots, 0.0);
    }

    [[nodiscard]] double* slots_of(Index i) const {
        const auto lane = static_cast<Index>(static_cast<std::size_t>(i) % panel_rows);
        return panels_ + (i - lane) * slots_ + lane;
    }

    /// Returns whether a cell is missing.
    bool pack_numbers(const Table& table, const Packing& packing, Range rows) {
        const Cells<double> numbers = table.numbers;
        const double* starts[panel_rows];
        for (Index lane = 0; lane < panel_rows; ++lane) {
            const Index row = table.stored_row(std::min(rows.begin + lane, rows.end - 1));
            starts[lane] = numbers.data + row * numbers.row_step;
        }
        constexpr Index lanes = simd::lanes<double>;
        simd::Doubles widest{};
        simd::Vector<std::int64_t> holes{};
        double* to = slots_of(rows.begin);
        for (Index j = 0; j < numbers.cols; ++j) {
            for (Index first = 0; first < panel_rows; first += lanes, to += lanes) {
                const auto given = simd::generate<double>(
                    [&](std::size_t lane) { return starts[first + lane][j * numbers.col_step]; });
                const simd::Doubles values = (given - packing.origins[j]) * packing.factors[j];
                simd::store(to, values);
                holes |= given != given;
                // Infinity times a factor of zero would pass for a hole.
                const simd::Doubles size = values == values ? values : given;
                widest = simd::max(simd::max(size, -size), widest);
            }
        }
        // Its square, summed over the columns, is still finite.
        constexpr double largest = 1e150;
        require(simd::sum(widest > largest) == 0,
                "the table contains infinity, or a number beyond 1e150");
        return simd::sum(holes) != 0;
    }

    /// The squared length of each row of the panel that holds `rows`.
    [[nodiscard]] std::array<double, panel_rows> squared_lengths(Range rows, Index numbers) const {
        std::array<double, panel_rows> squares{};
        const double* panel = slots_of(rows.begin);
        for (Index j = 0; j < numbers; ++j, panel += panel_rows) {
            for (Index lane = 0; lane < panel_rows; ++lane)
                squares[lane] += panel[lane] * panel[lane];
        }
        return squares;
    }

    void normalise(Range rows, Index numbers) {
        auto factors = squared_lengths(rows, numbers);
        for (double& factor : factors) factor = 1 / std::sqrt(factor);
        double* panel = slots_of(rows.begin);
        for (Index j = 0; j < numbers; ++j, panel += panel_rows) {
            for (Index lane = 0; lane < panel_rows; ++lane) panel[lane] *= factors[lane];
        }
    }

    void pack_norms(Range rows, Index numbers) {
        std::ranges::copy(squared_lengths(rows, numbers),
                          slots_of(rows.begin) + numbers * panel_rows);
    }

    void pack_codes(const Table& table, const Packing& packing, Range rows) {
        const Cells<std::int32_t> codes = table.codes;
        for (Index i = rows.begin; i < rows.end && codes.cols > 0; ++i) {
            double* to = slots_of(i) + packing.numbers() * panel_rows;
            for (const Index column : packing.wide_columns) {
                const std::int32_t code = codes(table.stored_row(i), column);
                *to = code >= 0 || code == Table::unseen ? code : std::nan("");
                to += panel_rows;
            }
            for (const Packing::Word& word : packing.words) {
                // The spare bytes read as missing, so they match nothing.
                std::uint64_t bytes = ~std::uint64_t{0};
                for (const Index column : word.columns) {
                    bytes = bytes << 8U | byte_of(codes(table.stored_row(i), column));
                }
                std::memcpy(to, &bytes, sizeof bytes);
                to += panel_rows;
            }
        }
    }

    static std::uint8_t byte_of(std::int32_t code) {
        if (code < 0 && code != Table::unseen) return Packing::missing_byte;
        return std::min<std::uint32_t>(code, Packing::unseen_byte);
    }

    Index rows_;
    Index slots_;
    bool holes_ = false;
    LargeArray<double> memory_;
    double* panels_ = nullptr;
};

}  // namespace covey
