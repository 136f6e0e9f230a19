// Writes a table's rows as they are clustered: scaled numbers, then the categories' indicators.
#pragma once

#include <atomic>

#include <covey/distance/table.hpp>
#include <covey/support/run.hpp>

namespace covey::automatic {

struct Recipe {
    /// A number x becomes `(x - center) / width` or, if there are gains, `gain * asinh` of that.
    std::span<const double> center;
    std::span<const double> width;
    std::span<const double> gain;
    /// For each category, the cells of each level, then of an unseen one, then of a hole.
    std::vector<Matrix<double>> indicators;

    [[nodiscard]] Index cols() const {
        Index total = std::ssize(center);
        for (const Matrix<double>& cells : indicators) total += cells.cols();
        return total;
    }

    void check(const Table& table) const {
        table.check();
        require(std::ssize(center) == table.numbers.cols && width.size() == center.size() &&
                    (gain.empty() || gain.size() == center.size()) &&
                    std::ssize(indicators) == table.codes.cols,
                "the recipe must fit the table's columns");
    }
};

/// Scales some rows at a time, as one flat array that fills the vectors however narrow they are.
class NumberScaler {
public:
    NumberScaler(const Recipe& recipe, Index rows)
        : center_(repeated(recipe.center, rows)),
          width_(repeated(recipe.width, rows)),
          gain_(repeated(recipe.gain, rows)) {}

    /// The rows' scaled numbers go to the start of `values`.
    void scale(const Cells<double>& numbers, Index first, Index count,
               Eigen::ArrayXd& values) const {
        const Index size = count * numbers.cols;
        values.resize(center_.size());
        const double* given = values.data();
        if (numbers.contiguous()) {
            given = numbers.data + first * numbers.cols;
        } else {
            for (Index c = 0; c < numbers.cols; ++c) {
                for (Index i = 0; i < count; ++i)
                    values[i * numbers.cols + c] = numbers(first + i, c);
            }
        }
        // The limit keeps a wild stray finite when it is squared, in the end as a float.
        const double limit = gain_.size() > 0 ? 1e150 : 1e15;
        int infinite = 0;
        for (Index e = 0; e < size; ++e) {
            infinite |= static_cast<int>(std::abs(given[e]) == infinity);
            const double value = (given[e] - center_[e]) / width_[e];
            values[e] = std::abs(value) > limit ? std::copysign(limit, value) : value;
        }
        require(infinite == 0, "the table contains infinity");
        if (gain_.size() == 0) return;
        for (Index e = 0; e < size; e += piece) {
            // Whole pieces, so that no value goes through the scalar logarithm and rounds
            // otherwise.
            const Index length = std::min(piece, size - e);
            Piece x = Piece::Zero();
            std::copy_n(&values[e], length, x.data());
            const Piece logs = (x.abs() + (x.square() + 1).sqrt()).log();
            for (Index j = 0; j < length; ++j)
                values[e + j] = gain_[e + j] * std::copysign(logs[j], x[j]);
        }
    }

private:
    static constexpr Index piece = 64;
    using Piece = Eigen::Array<double, piece, 1>;

    static Eigen::ArrayXd repeated(std::span<const double> row, Index times) {
        return Eigen::Map<const Eigen::ArrayXd>(row.data(), std::ssize(row)).replicate(times, 1);
    }

    Eigen::ArrayXd center_;
    Eigen::ArrayXd width_;
    Eigen::ArrayXd gain_;
};

/// Fills `recipe.cols()` values for each row. Returns whether any is NaN, which marks a hole.
template <class T>
bool write_prepared(const Table& table, const Recipe& recipe, T* out, Run& run) {
    recipe.check(table);
    const Index cols = recipe.cols();
    const Index numbers = table.numbers.cols;
    const Index step = std::min(table.rows(), std::max<Index>(8, 1024 / std::max<Index>(cols, 1)));
    const NumberScaler scaler(recipe, step);
    std::atomic<bool> holes = false;
    run.for_blocks(table.rows(), rows_per_task(16 * cols), [&](Index begin, Index end, int) {
        Eigen::ArrayXd values;
        for (Index first = begin; first < end; first += step) {
            const Index count = std::min(step, end - first);
            T* const rows = out + first * cols;
            scaler.scale(table.numbers, first, count, values);
            if (cols == numbers) std::copy_n(values.data(), count * cols, rows);
            for (Index i = 0; i < count && cols > numbers; ++i)
                std::copy_n(values.data() + i * numbers, numbers, rows + i * cols);
            for (Index j = 0, place = numbers; j < table.codes.cols; ++j) {
                const Matrix<double>& cells = recipe.indicators[j];
                for (Index i = 0; i < count; ++i) {
                    const Index code = table.codes(first + i, j);
                    const Index level = code < 0 ? code + cells.rows() : code;
                    require(level >= 0 && level < cells.rows(), "a category has no such level");
                    for (Index c = 0; c < cells.cols(); ++c)
                        rows[i * cols + place + c] = static_cast<T>(cells(level, c));
                }
                place += cells.cols();
            }
            int found = 0;
            for (Index e = 0; e < count * cols; ++e) found |= static_cast<int>(std::isnan(rows[e]));
            if (found != 0) holes = true;
        }
    });
    return holes;
}

}  // namespace covey::automatic
