// Weighted quantiles in linear time.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include <covey/support/matrix.hpp>

namespace covey {

struct WeightedValue {
    double value;
    double weight;
};

namespace detail {

inline double weight_of(std::span<const WeightedValue> items) {
    // Four sums, so that each addition need not wait for the last.
    std::array<double, 4> totals{};
    std::size_t i = 0;
    for (; i + 4 <= items.size(); i += 4) {
        for (std::size_t k = 0; k < 4; ++k) totals[k] += items[i + k].weight;
    }
    for (; i < items.size(); ++i) totals[0] += items[i].weight;
    return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

/// Quickselect for the value at which the running weight reaches `wanted`, give or take `tie`.
inline double select_by_weight(std::span<WeightedValue> items, double total, double wanted,
                               double tie) {
    double next = infinity;
    while (items.size() > 1) {
        // Partitions around a median of three without branching on the data.
        const double a = items.front().value;
        const double b = items[items.size() / 2].value;
        const double pivot = std::clamp(items.back().value, std::min(a, b), std::max(a, b));
        const auto gather = [](std::span<WeightedValue> part, auto belongs) {
            std::size_t count = 0;
            for (WeightedValue& item : part) {
                const bool taken = belongs(item.value);
                std::swap(item, part[count]);
                count += static_cast<std::size_t>(taken);
            }
            return count;
        };
        std::size_t split = gather(items, [&](double value) { return value < pivot; });
        double boundary = pivot;
        if (split == 0) {
            split = gather(items, [&](double value) { return !(value > pivot); });
            if (split == items.size()) break;
            boundary = std::ranges::min(items.subspan(split), {}, &WeightedValue::value).value;
        }
        const double below = weight_of(items.first(split));
        if (below >= wanted - tie) {
            items = items.first(split);
            total = below;
            next = boundary;
        } else {
            items = items.subspan(split);
            total -= below;
            wanted -= below;
        }
    }
    const bool between = total <= wanted + tie && next < infinity;
    return between ? (items.front().value + next) / 2 : items.front().value;
}

}  // namespace detail

/// The value at which the running weight reaches `share` of the total; where it does so exactly,
/// the midpoint to the next, so that unit weights give the usual median. Reorders `items`, whose
/// weights must be positive.
inline double weighted_quantile(std::span<WeightedValue> items, double share) {
    const double total = detail::weight_of(items);
    const double tie = 1e-12 * total;
    const double wanted = share * total;
    if (items.size() < 1000) return detail::select_by_weight(items, total, wanted, tie);

    // A sample brackets the answer, and one pass sets the rest aside (Floyd and Rivest).
    const auto stride = static_cast<std::size_t>(std::cbrt(items.size())) | 1U;
    std::vector<WeightedValue> sample(items.size() / stride);
    for (std::size_t s = 0; s < sample.size(); ++s) sample[s] = items[s * stride];
    const double margin = 2.5 * std::sqrt(share * (1 - share) / static_cast<double>(sample.size()));
    const double low = weighted_quantile(sample, std::max(0.0, share - margin));
    const double high = weighted_quantile(sample, std::min(1.0, share + margin));
    double below = 0;
    std::size_t count = 0;
    for (WeightedValue& item : items) {
        const bool under = item.value < low;
        below += static_cast<double>(under) * item.weight;
        if (under != (item.value <= high)) std::swap(item, items[count++]);
    }
    const double inside = detail::weight_of(items.first(count));
    if (below < wanted - tie && below + inside > wanted + tie) {
        return detail::select_by_weight(items.first(count), inside, wanted - below, tie);
    }
    return detail::select_by_weight(items, total, wanted, tie);
}

}  // namespace covey
