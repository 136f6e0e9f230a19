// Dissimilarities that are given entry by entry: a user's function, or a stored matrix.
#pragma once

#include <functional>
#include <iterator>
#include <utility>

#include <covey/distance/dissimilarity.hpp>

namespace covey {

/// The matrix whose entries are `entry(i, j)`.
template <class Entry>
class Pairwise final : public Dissimilarity {
public:
    Pairwise(Index rows, Index cols, Entry entry, Index cost = 16)
        : Dissimilarity(rows, cols, cost), entry_(std::move(entry)) {}

    void fill(IndexSpan rows, Index begin, Index end, double* out, Index stride) const override {
        for (const Index listed : rows) {
            const Index i = rows_.empty() ? listed : rows_[listed];
            if (cols_.empty()) {
                for (Index j = begin; j < end; ++j) out[j - begin] = entry_(i, j);
            } else {
                for (Index j = begin; j < end; ++j) out[j - begin] = entry_(i, cols_[j]);
            }
            out += stride;
        }
    }

    [[nodiscard]] Owner select(IndexSpan rows, IndexSpan cols) const override {
        auto part = std::make_unique<Pairwise>(rows.empty() ? this->rows() : std::ssize(rows),
                                               cols.empty() ? this->cols() : std::ssize(cols),
                                               entry_, cost());
        part->rows_ = compose(rows_, rows);
        part->cols_ = compose(cols_, cols);
        return part;
    }

private:
    static Indices compose(const Indices& first, IndexSpan then) {
        if (then.empty()) return first;
        Indices composed(then.begin(), then.end());
        if (!first.empty()) {
            for (Index& index : composed) index = first[index];
        }
        return composed;
    }

    Entry entry_;
    Indices rows_;
    Indices cols_;
};

/// The dissimilarity `distance(a, b)` between items of any type. It refers to `items`.
template <class Items, class Distance>
Dissimilarity::Owner pairwise(const Items& items, Distance distance) {
    const auto entry = [first = std::begin(items), distance](Index i, Index j) {
        return static_cast<double>(std::invoke(distance, first[i], first[j]));
    };
    return std::make_unique<Pairwise<decltype(entry)>>(std::ssize(items), std::ssize(items), entry);
}

/// A row-major matrix of distances. It is not copied.
template <class T>
Dissimilarity::Owner precomputed(const T* entries, Index rows, Index cols) {
    const auto entry = [entries, cols](Index i, Index j) {
        return static_cast<double>(entries[i * cols + j]);
    };
    return std::make_unique<Pairwise<decltype(entry)>>(rows, cols, entry, 1);
}

}  // namespace covey
