// A balanced k-d tree with full leaves, which puts rows that are close in space close in memory.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

#include <covey/support/run.hpp>

namespace covey::ensemble {

/// Moves the `count` least of `keys`, which must all differ, to the front. Unlike
/// `std::nth_element` it does not branch on the keys, and orders them alike on every platform.
inline void gather_least(std::span<std::uint64_t> keys, std::size_t count) {
    while (count > 0 && count < keys.size()) {
        // The median of three, or the greater of two: never the least, so each round gains.
        const auto [low, high] = std::minmax(keys.front(), keys[keys.size() / 2]);
        const std::uint64_t pivot = keys.size() == 2 ? high : std::clamp(keys.back(), low, high);
        std::size_t below = 0;
        for (std::uint64_t& place : keys) {
            const std::uint64_t key = place;
            place = keys[below];
            keys[below] = key;
            below += static_cast<std::size_t>(key < pivot);
        }
        keys = count < below ? keys.first(below) : keys.subspan(below);
        if (count >= below) count -= below;
    }
}

class KdTree {
public:
    static constexpr Index leaf_rows = 16;

    /// A subtree. The children of box `id` are `2 id + 1` and `2 id + 2`.
    struct Box {
        Index id;
        Index begin;
        Index end;

        [[nodiscard]] Index size() const { return end - begin; }
        [[nodiscard]] bool is_leaf() const { return size() <= leaf_rows; }
        [[nodiscard]] Index middle() const {
            return begin + (size() + leaf_rows - 1) / leaf_rows / 2 * leaf_rows;
        }
        [[nodiscard]] Box left() const { return {2 * id + 1, begin, middle()}; }
        [[nodiscard]] Box right() const { return {2 * id + 2, middle(), end}; }
    };

    KdTree(const Matrix<float>& table, Run& run)
        : source(table.rows()),
          rows((table.rows() + leaf_rows - 1) / leaf_rows * leaf_rows, table.cols()),
          low(4 * (table.rows() / leaf_rows + 1), table.cols()),
          high(low.rows(), low.cols()),
          axis_(low.rows()),
          keys_(table.rows()) {
        std::iota(source.begin(), source.end(), 0);
        rows.bottomRows(rows.rows() - size()).setZero();
        std::vector<Box> top{root()};
        std::size_t next = 0;
        const Index task_rows = std::max<Index>(512, size() / run.threads() + leaf_rows);
        for (; top[next].size() > task_rows; ++next) {
            const Box box = top[next];
            halve(table, box, box.middle());
            top.insert(top.end(), {box.left(), box.right()});
        }
        run.parallel_for(std::ssize(top) - static_cast<Index>(next),
                         [&](Index task, int) { build(table, top[next + task]); });
        while (next-- > 0) enclose_children(top[next]);
    }

    [[nodiscard]] Index size() const { return std::ssize(source); }
    [[nodiscard]] Box root() const { return {0, 0, size()}; }

    /// Whether a row is more likely to find its neighbours in the box's left child.
    [[nodiscard]] bool nearer_left(Box box, Index row) const {
        return rows(row, axis_[box.id]) < low(box.right().id, axis_[box.id]);
    }

    /// Each row's place in the table.
    Labels source;
    /// The table in the order of the leaves, and zeros that fill the last one.
    Matrix<float> rows;
    /// The corners of each box.
    Matrix<float> low;
    Matrix<float> high;

private:
    void build(const Matrix<float>& table, Box box) {
        if (box.is_leaf()) {
            // Vectors that are narrower than a leaf then get compact halves of it.
            halve(table, box, box.begin + leaf_rows / 2);
            for (Index i = box.begin; i < box.end; ++i) {
                for (Index c = 0; c < rows.cols(); ++c) rows(i, c) = table(source[i], c);
            }
            return;
        }
        halve(table, box, box.middle());
        build(table, box.left());
        build(table, box.right());
        enclose_children(box);
    }

    /// Sets the corners of the box from every `stride`-th row.
    void enclose_rows(const Matrix<float>& table, Box box, Index stride) {
        float* __restrict least = &low(box.id, 0);
        float* __restrict most = &high(box.id, 0);
        const Index cols = table.cols();
        for (Index c = 0; c < cols; ++c) least[c] = most[c] = table(source[box.begin], c);
        for (Index i = box.begin + stride; i < box.end; i += stride) {
            const float* row = &table(source[i], 0);
            for (Index c = 0; c < cols; ++c) {
                least[c] = std::min(least[c], row[c]);
                most[c] = std::max(most[c], row[c]);
            }
        }
    }

    void enclose_children(Box box) {
        low.row(box.id) = low.row(box.left().id).cwiseMin(low.row(box.right().id));
        high.row(box.id) = high.row(box.left().id).cwiseMax(high.row(box.right().id));
    }

    /// Parts the rows at `middle` along the column in which a sample of them is widest.
    void halve(const Matrix<float>& table, Box box, Index middle) {
        enclose_rows(table, box, 1 + (box.size() - 1) / leaf_rows);
        Index& widest = axis_[box.id];
        (high.row(box.id) - low.row(box.id)).maxCoeff(&widest);
        for (Index i = box.begin; i < box.end; ++i) {
            // Flipping these bits makes floats sort as integers.
            const auto bits = std::bit_cast<std::int32_t>(table(source[i], widest));
            const auto rank = static_cast<std::uint32_t>(bits ^ (bits >> 31 | INT32_MIN));
            keys_[i] = std::uint64_t{rank} << 32U | static_cast<std::uint32_t>(source[i]);
        }
        gather_least(std::span(keys_).subspan(box.begin, box.size()), middle - box.begin);
        for (Index i = box.begin; i < box.end; ++i) source[i] = static_cast<Label>(keys_[i]);
    }

    /// The column that parts each box's children.
    std::vector<Index> axis_;
    std::vector<std::uint64_t> keys_;
};

}  // namespace covey::ensemble
