// Weighted quantiles in linear time.
#pragma once

#include <algorithm>
#include <span>

#include <covey/support/matrix.hpp>

namespace covey {

struct WeightedValue {
    double value;
    double weight;
};

/// The value at which the running weight reaches `share` of the total; where it does so exactly,
/// the midpoint to the next, so that unit weights give the usual median. Reorders `items`, whose
/// weights must be positive.
inline double weighted_quantile(std::span<WeightedValue> items, double share) {
    const auto weight_of = [](std::span<const WeightedValue> part) {
        double total = 0;
        for (const WeightedValue& item : part) total += item.weight;
        return total;
    };
    double total = weight_of(items);
    const double tie = 1e-12 * total;
    double wanted = share * total;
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

}  // namespace covey
