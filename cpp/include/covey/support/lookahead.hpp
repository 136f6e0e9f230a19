// Fetching the next rows from memory while the present ones are worked on.
#pragma once

#include <algorithm>
#include <vector>

#include <covey/support/matrix.hpp>

namespace covey {

/// The start of a row, after which the processor follows by itself.
template <class T>
void prefetch_row(const Points<T>& points, Index i) {
    __builtin_prefetch(points.row(i));
    __builtin_prefetch(points.row(i) + std::min<Index>(points.cols - 1, 64 / sizeof(T)));
}

/// The processor does not foresee rows that are scattered or read side by side, and drops
/// prefetches that come in a burst. So a kernel asks for a few cache lines at each of its steps.
class Lookahead {
public:
    class Cursor {
    public:
        Cursor(const char* const* first, const char* const* last, Index steps)
            : next_(first), last_(last), hurried_(last - first > 2 * steps) {}

        [[gnu::always_inline]] void step() {
            if (next_ == last_) return;
            __builtin_prefetch(*next_++);
            if (!hurried_ || last_ - next_ < 4) return;
            for (int more = 0; more < 4; ++more) __builtin_prefetch(*next_++);
        }

    private:
        const char* const* next_;
        const char* const* last_;
        bool hurried_;
    };

    /// Lists the cache lines of `rows` in a table with rows of `bytes` each.
    Cursor plan(const void* table, Index bytes, std::span<const Label> rows, Index steps) {
        constexpr Index line = 64;
        const auto start = [&](Label i) { return static_cast<const char*>(table) + i * bytes; };
        if (bytes <= line) {
            for (const Label i : rows) __builtin_prefetch(start(i));
            return {nullptr, nullptr, 1};
        }
        const Index per_row = (bytes + line - 1) / line + 1;
        lines_.resize(std::max(lines_.size(), rows.size() * per_row));
        const char** next = lines_.data();
        for (const Label i : rows) {
            for (Index at = 0; at < bytes; at += line) *next++ = start(i) + at;
            *next++ = start(i) + bytes - 1;
        }
        return {lines_.data(), next, steps};
    }

private:
    std::vector<const char*> lines_;
};

}  // namespace covey
