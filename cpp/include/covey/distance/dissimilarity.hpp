// The one interface through which medoid searches and validity indices read distances.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include <covey/support/run.hpp>

namespace covey {

using Indices = std::vector<Index>;
using IndexSpan = std::span<const Index>;

inline Indices index_range(Index begin, Index end) {
    Indices indices(end - begin);
    std::iota(indices.begin(), indices.end(), begin);
    return indices;
}

/// Whether a < b by more than rounding, so that ties stay ties when the data is rescaled.
inline bool clearly_less(double a, double b) { return a + 1e-12 * std::abs(a) < b; }

/// A matrix of distances that is computed on demand. Between the rows of one table it must be
/// symmetric, finite and not negative; its diagonal need not be zero.
class Dissimilarity {
public:
    using Owner = std::unique_ptr<Dissimilarity>;

    Dissimilarity(Index rows, Index cols, Index cost) : rows_(rows), cols_(cols), cost_(cost) {}
    Dissimilarity(const Dissimilarity&) = delete;
    Dissimilarity& operator=(const Dissimilarity&) = delete;
    virtual ~Dissimilarity() = default;

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }
    /// Roughly the operations that one entry takes; it only sizes the threads' tasks.
    [[nodiscard]] Index cost() const { return cost_; }

    /// Sets `out[r * stride + j - begin]` to the entry (rows[r], j) for j in begin .. end - 1.
    /// Several threads call it at once.
    virtual void fill(IndexSpan rows, Index begin, Index end, double* out, Index stride) const = 0;

    /// The matrix of the given rows and columns; an empty list keeps all. It may refer to this one.
    [[nodiscard]] virtual Owner select(IndexSpan rows, IndexSpan cols) const = 0;

    /// The same square matrix to four digits or more, if that is faster. It refers to this one.
    [[nodiscard]] virtual Owner rough(Run& /*run*/) const { return nullptr; }

    [[nodiscard]] double at(Index row, Index col) const {
        double entry = 0;
        fill({&row, 1}, col, col + 1, &entry, 1);
        return entry;
    }

private:
    Index rows_;
    Index cols_;
    Index cost_;
};

inline void require_square(const Dissimilarity& distances) {
    require(distances.rows() > 0, "there are no rows");
    require(distances.rows() == distances.cols(), "the dissimilarity must be square");
}

struct Range {
    Index begin = 0;
    Index end = 0;

    [[nodiscard]] Index size() const { return end - begin; }
    [[nodiscard]] bool holds(Index i) const { return i >= begin && i < end; }
};

/// A rectangle of a dissimilarity that is small enough to stay in the processor's cache.
struct Tile {
    static constexpr Index max_rows = 32;
    static constexpr Index max_cols = 128;

    Index first_row;
    Index rows;
    Index first_col;
    Index cols;
    double* entries;

    [[nodiscard]] Range row_range() const { return {first_row, first_row + rows}; }
    [[nodiscard]] Range col_range() const { return {first_col, first_col + cols}; }
    /// The entries of row `first_row + r`.
    [[nodiscard]] double* row(Index r) const { return entries + r * max_cols; }
    [[nodiscard]] Eigen::Map<const Eigen::ArrayXd> values(Index r) const { return {row(r), cols}; }
};

/// Visits a rectangle tile by tile, rows in ascending order, on the calling thread.
inline void for_each_tile(const Dissimilarity& distances, Range rows, Range cols,
                          FunctionRef<void(const Tile&)> visit) {
    alignas(64) double entries[Tile::max_rows * Tile::max_cols];
    Index listed[Tile::max_rows];
    for (Index row = rows.begin; row < rows.end; row += Tile::max_rows) {
        const Index height = std::min(Tile::max_rows, rows.end - row);
        std::iota(listed, listed + height, row);
        for (Index col = cols.begin; col < cols.end;) {
            const Index end = std::min(cols.end, (col / Tile::max_cols + 1) * Tile::max_cols);
            distances.fill(IndexSpan(listed, height), col, end, entries, Tile::max_cols);
            visit({row, height, col, end - col, entries});
            col = end;
        }
    }
}

/// Writes the whole matrix, row by row, to `out`.
template <class T>
void write_matrix(const Dissimilarity& distances, T* out, Run& run) {
    const Index cols = distances.cols();
    // Cheap entries are written fastest as a few long runs; dear ones share more rows.
    constexpr Index tile_size = Tile::max_rows * Tile::max_cols;
    const Index height = distances.cost() < 32 ? 4 : Tile::max_rows;
    const Index width = tile_size / height;
    const auto write_rows = [&](IndexSpan rows) {
        for (Index col = 0; col < cols; col += width) {
            const Index end = std::min(cols, col + width);
            T* corner = out + rows.front() * cols + col;
            if constexpr (std::is_same_v<T, double>) {
                distances.fill(rows, col, end, corner, cols);
            } else {
                alignas(64) double entries[tile_size];
                distances.fill(rows, col, end, entries, width);
                for (Index r = 0; r < std::ssize(rows); ++r) {
                    std::copy_n(entries + r * width, end - col, corner + r * cols);
                }
            }
            run.stopped();
        }
    };
    run.for_blocks(distances.rows(), rows_per_task(cols * distances.cost()),
                   [&](Index begin, Index end, int) {
                       for (Index row = begin; row < end; row += height)
                           write_rows(index_range(row, std::min(end, row + height)));
                   });
}

}  // namespace covey
