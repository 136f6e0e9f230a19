// Copying a table that is stored by column, as data frames are, into rows.
#pragma once

#include <covey/support/run.hpp>

namespace covey {

/// `columns` holds one column of the table in each of its rows.
template <class T>
void copy_to_rows(const Points<T>& columns, T* rows, Run& run) {
    const Index cols = columns.rows;
    // Strips of a cache line, so that each line is written whole and few are read at once.
    constexpr Index strip = 64 / sizeof(T);
    run.for_blocks(columns.cols, rows_per_task(4 * cols), [&](Index begin, Index end, int) {
        for (Index first = 0; first < cols; first += strip) {
            const Index last = std::min(cols, first + strip);
            for (Index i = begin; i < end; ++i) {
                for (Index c = first; c < last; ++c) rows[i * cols + c] = columns.row(c)[i];
            }
        }
    });
}

}  // namespace covey
