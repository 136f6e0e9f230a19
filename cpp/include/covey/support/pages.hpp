// Large buffers on large pages.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace covey {

/// Asks Linux to back fresh memory with huge pages. Faulting it in 4 KB at a time costs more than
/// a pass over the rows. It is only advice, so a refusal is ignored.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
        madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
#endif
}

/// A vector of `size` zeros, for a value of each row.
template <class T>
std::vector<T> large_vector(std::size_t size) {
    std::vector<T> values;
    values.reserve(size);
    prefer_huge_pages(values.data(), size * sizeof(T));
    values.resize(size);
    return values;
}

template <class T>
using LargeArray = std::unique_ptr<T[]>;  // NOLINT(*-avoid-c-arrays): nothing else stays unset

/// `size` unset values, so that the threads that write them also fault their pages in.
template <class T>
LargeArray<T> large_array(std::size_t size) {
    LargeArray<T> values(new T[size]);
    prefer_huge_pages(values.get(), size * sizeof(T));
    return values;
}

}  // namespace covey
