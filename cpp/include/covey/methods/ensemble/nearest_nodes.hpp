// The nearest of many nodes in few columns. A row finds its nearest landmark, then searches only
// the nodes around that; the triangle inequality shows whether any other could be nearer.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include <covey/kmeans/nearest.hpp>
#include <covey/kmeans/seeding.hpp>
#include <covey/methods/ensemble/kd_tree.hpp>

namespace covey::ensemble {

/// Some of the nodes, ready for the kernel.
struct District {
    std::vector<Index> ids;
    Matrix<double> nodes;
    CenterPanel panel;
    /// No other node is nearer than this to the district's landmark, in frame units.
    double reach = 0;

    template <class T>
    void prepare(const Matrix<double>& all, const PreparedPoints<T>& rows) {
        nodes = copy_rows(points_of(all), ids);
        rows.prepare(panel, nodes);
    }

    /// Takes the `count` nodes that are nearest to node `landmark`, in their order.
    void surround(Index landmark, Index count, const Matrix<double>& all, double scale) {
        std::vector<std::uint64_t> keys(all.rows());
        for (Index j = 0; j < all.rows(); ++j) {
            const double square = squared_distance(&all(j, 0), &all(landmark, 0), all.cols());
            keys[j] = (std::bit_cast<std::uint64_t>(square) >> 32U << 32U) |
                      static_cast<std::uint64_t>(j);
        }
        gather_least(keys, count);
        reach = (1 - 1e-5) * scale *
                std::sqrt(std::bit_cast<double>(std::ranges::min(std::span(keys).subspan(count))));
        for (const std::uint64_t key : std::span(keys).first(count))
            ids.push_back(static_cast<Label>(key));
        std::ranges::sort(ids);
    }
};

/// The same labels as `nearest_centers` gives.
template <class T>
Labels nearest_nodes(const Points<T>& points, const Matrix<double>& nodes, Run& run) {
    constexpr Index nodes_per_landmark = 24;
    const Index district_size = nodes_per_landmark << std::min<Index>(points.cols, 8);
    if (nodes.rows() < 3 * district_size || points.rows < 4096 || nodes.cols() != points.cols)
        return nearest_centers(points, nodes, run);

    const PreparedPoints prepared(points);
    District whole;
    whole.ids.resize(nodes.rows());
    std::iota(whole.ids.begin(), whole.ids.end(), Index{0});
    whole.prepare(nodes, prepared);
    District landmarks;
    for (Index j = nodes_per_landmark / 2; j < nodes.rows(); j += nodes_per_landmark)
        landmarks.ids.push_back(j);
    landmarks.prepare(nodes, prepared);
    std::vector<District> districts(landmarks.ids.size());
    run.parallel_for(std::ssize(districts), [&](Index d, int) {
        districts[d].surround(landmarks.ids[d], district_size, nodes, prepared.frame.scale);
        districts[d].prepare(nodes, prepared);
    });

    Labels labels(points.rows);
    run.for_blocks(points.rows, 4096, [&](Index begin, Index end, int) {
        NearestFinder<T> finder(prepared);
        Labels rows(end - begin);
        std::iota(rows.begin(), rows.end(), static_cast<Label>(begin));
        std::vector<float> to_landmark(rows.size());
        std::vector<Labels> residents(districts.size());
        finder.for_each(rows, landmarks.nodes, landmarks.panel,
                        [&](Label i, Label landmark, float distance, float) {
                            to_landmark[i - begin] = distance;
                            residents[landmark].push_back(i);
                        });
        Labels unsure;
        for (Index d = 0; d < std::ssize(districts); ++d) {
            const District& district = districts[d];
            finder.for_each(residents[d], district.nodes, district.panel,
                            [&](Label i, Label node, float distance, float) {
                                labels[i] = static_cast<Label>(district.ids[node]);
                                if (!(to_landmark[i - begin] + distance < district.reach))
                                    unsure.push_back(i);
                            });
        }
        finder.for_each(unsure, whole.nodes, whole.panel,
                        [&](Label i, Label node, float, float) { labels[i] = node; });
    });
    return labels;
}

}  // namespace covey::ensemble
