// The metrics that can be chosen by name. To add one, write its file and list it here.
#pragma once

#include <array>
#include <string_view>

#include <covey/distance/metrics/cosine.hpp>
#include <covey/distance/metrics/euclidean.hpp>
#include <covey/distance/metrics/gower.hpp>
#include <covey/distance/metrics/heom.hpp>
#include <covey/distance/metrics/manhattan.hpp>

namespace covey {

struct NamedMetric {
    std::string_view name;
    Scaling scaling;
    Dissimilarity::Owner (*between)(const Table&, const Table&, const Columns&, Run&);
};

template <class... Metrics>
inline constexpr std::array list_metrics{
    NamedMetric{Metrics::name, Metrics::scaling, &table_distance<Metrics>}...};

inline constexpr auto metrics = list_metrics<Heom, Gower, Euclidean, Manhattan, Cosine>;

inline const NamedMetric& metric_named(std::string_view name) {
    const auto found = std::ranges::find(metrics, name, &NamedMetric::name);
    require(found != metrics.end(), "there is no metric of that name");
    return *found;
}

}  // namespace covey
