// Nearest neighbours from a k-d tree. The rows of a leaf search together, one in each vector lane,
// so that neither measuring nor ranking branches; where the tree prunes nothing, as in many
// dimensions, this is a tiled brute-force search. Squared distances keep 16 significant bits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <covey/methods/ensemble/kd_tree.hpp>
#include <covey/support/simd.hpp>

namespace covey::ensemble {

inline constexpr int most_neighbors = 14;

struct Link {
    Label to;
    float length;
};

/// The nearest rows so far to the query in each lane. The low bits of a squared distance name the
/// slot that holds its row, so that minima and maxima alone keep the order; the first of equals
/// wins.
class Ranking {
public:
    static constexpr float far = 1e38F;
    /// The most rows that are offered at once.
    static constexpr int batch = KdTree::leaf_rows;

    void clear() {
        keys_.fill(key(simd::broadcast(far), 0));
        rows_[0] = simd::Ints{};
        used_ = most_neighbors;
    }

    [[nodiscard]] bool admits(simd::Floats square) const {
        return simd::set_lanes(square < keys_.back()) != 0;
    }

    /// Offers the rows from `first` on, at the given squared distances.
    void offer(std::span<const simd::Floats> squares, Label first) {
        if (used_ + batch > slots) free_slots();
        std::array<simd::Floats, batch> admitted;
        int count = 0;
        for (const simd::Floats square : squares) {
            admitted[count] = key(square, used_ + count);
            rows_[used_ + count] = simd::broadcast(first++);
            count += static_cast<int>(admits(square));
        }
        used_ += count;
        for (const simd::Floats next : std::span(admitted).first(count)) {
            for (int rank = most_neighbors - 1; rank > 0; --rank)
                keys_[rank] = simd::max(keys_[rank - 1], simd::min(next, keys_[rank]));
            keys_[0] = simd::min(next, keys_[0]);
        }
    }

    /// Writes `count` links for each of the first `queries` lanes, nearest first.
    void write(int queries, int count, Link* found) const {
        for (int rank = 0; rank < count; ++rank) {
            // Squares that underflow must not give a length of zero.
            const simd::Floats lengths =
                simd::sqrt(simd::max(key(keys_[rank], 0), simd::broadcast(1e-36F)));
            for (int lane = 0; lane < queries; ++lane)
                found[lane * count + rank] = {row(rank, lane), lengths[lane]};
        }
    }

private:
    static constexpr int slots = 256;

    static simd::Floats key(simd::Floats square, int slot) {
        return std::bit_cast<simd::Floats>((std::bit_cast<simd::Ints>(square) & -slots) | slot);
    }

    [[nodiscard]] Label row(int rank, int lane) const {
        return rows_[std::bit_cast<Label>(keys_[rank][lane]) & (slots - 1)][lane];
    }

    void free_slots() {
        std::array<simd::Ints, most_neighbors> kept{};
        for (int rank = 0; rank < most_neighbors; ++rank) {
            for (int lane = 0; lane < simd::lanes<float>; ++lane)
                kept[rank][lane] = row(rank, lane);
            keys_[rank] = key(keys_[rank], rank);
        }
        std::ranges::copy(kept, rows_.begin());
        used_ = most_neighbors;
    }

    std::array<simd::Floats, most_neighbors> keys_;
    std::array<simd::Ints, slots> rows_;
    int used_ = 0;
};

/// One worker's search for the neighbours of a leaf's rows.
class LeafSearch {
public:
    explicit LeafSearch(const KdTree& tree) : tree_(&tree), queries_(parts * tree.rows.cols()) {}

    /// Writes `count` neighbours for each row of the leaf that starts at `first`, nearest first.
    void run(Index first, int count, Link* found) {
        const auto size = static_cast<int>(std::min(KdTree::leaf_rows, tree_->size() - first));
        const Index cols = tree_->rows.cols();
        for (int r = 0; r < KdTree::leaf_rows; ++r) {
            const float* row = &tree_->rows(first + std::min(r, size - 1), 0);
            for (Index c = 0; c < cols; ++c) queries_[r / lanes * cols + c][r % lanes] = row[c];
        }
        for (Ranking& ranking : rankings_) ranking.clear();
        first_ = first;
        descend(tree_->root());
        for (int r = 0; r < size; r += lanes)
            rankings_[r / lanes].write(std::min(lanes, size - r), count, found + Index{r} * count);
    }

private:
    static constexpr int lanes = simd::lanes<float>;
    static constexpr int parts = KdTree::leaf_rows / lanes;

    /// Goes down to the queries' own leaf, and visits the other boxes on the way back.
    void descend(KdTree::Box box) {
        if (box.is_leaf()) {
            for (int part = 0; part < parts; ++part) measure(box, part);
            return;
        }
        const bool left = first_ < box.middle();
        descend(left ? box.left() : box.right());
        visit(left ? box.right() : box.left());
    }

    void visit(KdTree::Box box) {
        const unsigned reaching = parts_reaching(box.id);
        if (reaching == 0) return;
        if (box.is_leaf()) {
            simd::for_each_lane(reaching, [&](int part) { measure(box, part); });
            return;
        }
        const bool left = tree_->nearer_left(box, first_);
        visit(left ? box.left() : box.right());
        visit(left ? box.right() : box.left());
    }

    /// One bit for each vector of queries that may have a neighbour in the box.
    [[nodiscard]] unsigned parts_reaching(Index box) const {
        const Index cols = tree_->rows.cols();
        std::array<simd::Floats, parts> squares{};
        for (Index c = 0; c < cols; ++c) {
            const simd::Floats low = simd::broadcast(tree_->low(box, c));
            const simd::Floats high = simd::broadcast(tree_->high(box, c));
            for (int part = 0; part < parts; ++part) {
                const simd::Floats query = queries_[part * cols + c];
                const simd::Floats gap = query - simd::min(simd::max(query, low), high);
                squares[part] += gap * gap;
            }
        }
        unsigned reaching = 0;
        for (unsigned part = 0; part < parts; ++part)
            reaching |= static_cast<unsigned>(rankings_[part].admits(squares[part])) << part;
        return reaching;
    }

    void measure(KdTree::Box leaf, int part) {
        // Rows measured at once, to fill the registers.
        constexpr int batch = 8;
        const Index cols = tree_->rows.cols();
        const simd::Floats* queries = &queries_[part * cols];
        std::array<simd::Floats, KdTree::leaf_rows> squares;
        simd::Floats least = simd::broadcast(Ranking::far);
        for (int first = 0; first < KdTree::leaf_rows; first += batch) {
            const float* rows = &tree_->rows(leaf.begin, 0) + first * cols;
            std::array<simd::Floats, batch> sums{};
            for (Index c = 0; c < cols; ++c) {
                for (int b = 0; b < batch; ++b) {
                    const simd::Floats gap = queries[c] - rows[b * cols + c];
                    sums[b] += gap * gap;
                }
            }
            for (int b = 0; b < batch; ++b) {
                squares[first + b] = sums[b];
                least = simd::min(least, sums[b]);
            }
        }
        if (!rankings_[part].admits(least)) return;
        if (leaf.begin == first_) {
            for (int lane = 0; lane < lanes; ++lane)
                squares[part * lanes + lane][lane] = 2 * Ranking::far;
        }
        rankings_[part].offer(std::span(squares).first(leaf.size()),
                              static_cast<Label>(leaf.begin));
    }

    const KdTree* tree_;
    std::vector<simd::Floats> queries_;
    std::array<Ranking, parts> rankings_;
    Index first_ = 0;
};

/// `count` neighbours for each row of the tree, nearest first; `count` is at most `most_neighbors`
/// and less than the number of rows. The vector has room for more links.
inline std::vector<Link> nearest_neighbors(const KdTree& tree, int count, Run& run) {
    std::vector<Link> found;
    found.reserve(2 * tree.size() * count);
    found.resize(tree.size() * count);
    static_assert(64 % KdTree::leaf_rows == 0);
    run.for_blocks(tree.size(), rows_per_task(1000 * tree.rows.cols()),
                   [&](Index begin, Index end, int) {
                       LeafSearch search(tree);
                       for (Index first = begin; first < end; first += KdTree::leaf_rows) {
                           search.run(first, count, found.data() + first * count);
                       }
                   });
    return found;
}

}  // namespace covey::ensemble
