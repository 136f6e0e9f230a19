// Exact nearest neighbours from a k-d tree. The rows of a leaf search together, one in each vector
// lane, so that neither measuring nor ranking branches; where the tree prunes nothing, as in many
// dimensions, this is a tiled brute-force search.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include <covey/support/run.hpp>
#include <covey/support/simd.hpp>

namespace covey::ensemble {

inline constexpr int most_neighbors = 14;

struct Link {
    Label to;
    float length;
};

class KdTree {
public:
    static constexpr Index leaf_rows = 16;

    /// A subtree. The children of box `id` are `2 id + 1` and `2 id + 2`.
    struct Box {
        Index id;
        Index begin;
        Index end;

        [[nodiscard]] bool is_leaf() const { return end - begin <= leaf_rows; }
        [[nodiscard]] Index middle() const {
            return begin + (end - begin + leaf_rows - 1) / leaf_rows / 2 * leaf_rows;
        }
        [[nodiscard]] Box left() const { return {2 * id + 1, begin, middle()}; }
        [[nodiscard]] Box right() const { return {2 * id + 2, middle(), end}; }
    };

    explicit KdTree(const Matrix<float>& table)
        : source(table.rows()),
          rows(table.rows(), table.cols()),
          low(4 * (table.rows() / leaf_rows + 1), table.cols()),
          high(low.rows(), low.cols()),
          axis(low.rows()) {
        std::iota(source.begin(), source.end(), 0);
        split(table, root());
        for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = table.row(source[i]);
    }

    [[nodiscard]] Box root() const { return {0, 0, rows.rows()}; }

    /// Each row's place in the table.
    Labels source;
    /// The table in the order of the leaves.
    Matrix<float> rows;
    Matrix<float> low;
    Matrix<float> high;
    std::vector<Index> axis;

private:
    void split(const Matrix<float>& table, Box box) {
        auto least = low.row(box.id);
        auto most = high.row(box.id);
        least = most = table.row(source[box.begin]);
        for (Index i = box.begin + 1; i < box.end; ++i) {
            least = least.cwiseMin(table.row(source[i]));
            most = most.cwiseMax(table.row(source[i]));
        }
        if (box.is_leaf()) return;
        Index widest = 0;
        (most - least).maxCoeff(&widest);
        axis[box.id] = widest;
        std::nth_element(source.begin() + box.begin, source.begin() + box.middle(),
                         source.begin() + box.end,
                         [&](Label a, Label b) { return table(a, widest) < table(b, widest); });
        split(table, box.left());
        split(table, box.right());
    }
};

/// One worker's search for the neighbours of a leaf's rows.
class LeafSearch {
public:
    explicit LeafSearch(const KdTree& tree) : tree_(&tree), queries_(tree.rows.cols()) {}

    /// Writes `count` neighbours for each row of the leaf that starts at `first`, nearest first.
    void run(Index first, int count, Link* found) {
        const Index size = std::min(KdTree::leaf_rows, tree_->rows.rows() - first);
        for (Index r = 0; r < KdTree::leaf_rows; ++r) {
            const float* row = &tree_->rows(first + std::min(r, size - 1), 0);
            for (Index c = 0; c < std::ssize(queries_); ++c)
                queries_[c].part[r / lanes][r % lanes] = row[c];
        }
        for (Ranking& ranking : rankings_)
            ranking.squares.fill(simd::broadcast(std::numeric_limits<float>::max()));
        first_ = first;
        visit(tree_->root());
        for (Index r = 0; r < size; ++r) {
            const Ranking& ranking = rankings_[r / lanes];
            Link* next = found + r * count;
            for (int rank = 0; next != found + (r + 1) * count; ++rank) {
                const Label row = ranking.rows[rank][r % lanes];
                // Squares that underflow must not give a length of zero.
                const float square = std::max(ranking.squares[rank][r % lanes], 1e-36F);
                if (row != first + r) *next++ = {row, std::sqrt(square)};
            }
        }
    }

private:
    static constexpr int lanes = simd::lanes<float>;
    static constexpr int parts = KdTree::leaf_rows / lanes;
    /// Rows measured at once, to fill the registers.
    static constexpr int batch = 8 / parts;

    struct Column {
        std::array<simd::Floats, parts> part;
    };

    /// The nearest rows so far, a row's own among them.
    struct Ranking {
        std::array<simd::Floats, most_neighbors + 1> squares;
        std::array<simd::Ints, most_neighbors + 1> rows;

        [[nodiscard]] bool admits(simd::Floats square) const {
            return simd::set_lanes(square < squares.back()) != 0;
        }

        void insert(simd::Floats square, Index row) {
            const auto id = simd::broadcast(static_cast<Label>(row));
            simd::Ints moves = square < squares.back();
            for (int rank = most_neighbors; rank > 0; --rank) {
                const simd::Ints previous_moves = square < squares[rank - 1];
                rows[rank] = previous_moves ? rows[rank - 1] : (moves ? id : rows[rank]);
                squares[rank] = simd::max(squares[rank - 1], simd::min(square, squares[rank]));
                moves = previous_moves;
            }
            rows[0] = moves ? id : rows[0];
            squares[0] = simd::min(square, squares[0]);
        }
    };

    [[nodiscard]] bool reaches(Index box) const {
        const float* low = &tree_->low(box, 0);
        const float* high = &tree_->high(box, 0);
        for (int p = 0; p < parts; ++p) {
            simd::Floats square{};
            for (Index c = 0; c < std::ssize(queries_); ++c) {
                const auto query = queries_[c].part[p];
                const auto gap = query - simd::min(simd::max(query, simd::broadcast(low[c])),
                                                   simd::broadcast(high[c]));
                square += gap * gap;
            }
            if (rankings_[p].admits(square)) return true;
        }
        return false;
    }

    void visit(KdTree::Box box) {
        if (!reaches(box.id)) return;
        if (box.is_leaf()) {
            for (Index row = box.begin; row < box.end; row += batch) measure(row, box.end);
            return;
        }
        const Index axis = tree_->axis[box.id];
        const bool inside = box.begin <= first_ && first_ < box.end;
        const bool left_first = inside
                                    ? first_ < box.middle()
                                    : tree_->rows(first_, axis) < tree_->low(box.right().id, axis);
        visit(left_first ? box.left() : box.right());
        visit(left_first ? box.right() : box.left());
    }

    void measure(Index begin, Index end) {
        std::array<const float*, batch> rows{};
        for (int b = 0; b < batch; ++b) rows[b] = &tree_->rows(std::min(begin + b, end - 1), 0);
        std::array<Column, batch> squares{};
        for (Index c = 0; c < std::ssize(queries_); ++c) {
            for (int b = 0; b < batch; ++b) {
                for (int p = 0; p < parts; ++p) {
                    const auto gap = queries_[c].part[p] - rows[b][c];
                    squares[b].part[p] += gap * gap;
                }
            }
        }
        for (int b = 0; b < batch; ++b) {
            for (int p = 0; p < parts; ++p) {
                if (begin + b < end && rankings_[p].admits(squares[b].part[p])) {
                    rankings_[p].insert(squares[b].part[p], begin + b);
                }
            }
        }
    }

    const KdTree* tree_;
    std::vector<Column> queries_;
    std::array<Ranking, parts> rankings_{};
    Index first_ = 0;
};

/// `count` neighbours for each of `tree.rows`, nearest first; `count` is at most `most_neighbors`
/// and less than the number of rows.
inline std::vector<Link> nearest_neighbors(const KdTree& tree, int count, Run& run) {
    std::vector<Link> found(tree.rows.rows() * count);
    static_assert(64 % KdTree::leaf_rows == 0);
    run.for_blocks(tree.rows.rows(), rows_per_task(1000 * tree.rows.cols()),
                   [&](Index begin, Index end, int) {
                       LeafSearch search(tree);
                       for (Index first = begin; first < end; first += KdTree::leaf_rows) {
                           search.run(first, count, found.data() + first * count);
                       }
                   });
    return found;
}

}  // namespace covey::ensemble
