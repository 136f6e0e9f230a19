// The criterion for numbers, in clusters of any shape: how many clusters stand clear. Each cluster
// counts from -1 to 1 by the depth of the shallowest density valley on its border.
#pragma once

#include <covey/index/straight_valleys.hpp>
#include <covey/methods/auto/candidate.hpp>

namespace covey::automatic {

/// The square root makes the count of real valleys matter more than their depth, so that two deep
/// ones do not hide several shallow ones.
inline double clarity(const Valleys& valleys) {
    if (valleys.clusters() < 2) return 0;
    double sum = 0;
    for (std::size_t j = 0; j < valleys.shallowest.size(); ++j) {
        const double depth = valleys.shallowest[j].depth;
        if (valleys.negligible[j] == 0) sum += std::copysign(std::sqrt(std::abs(depth)), depth);
    }
    return round_to_bits(sum);
}

/// Along straight lines: the steadier gauge, but it cannot see a border that cuts a bent shape.
inline Valleys line_valleys(const Sample& sample, const Candidate& candidate, Run& run) {
    if (candidate.whitener.size() == 0)
        return straight_valleys(sample.smeared_points(), candidate.labels, candidate.clusters, run);
    return straight_valleys(
        points_of(project(sample.smeared, candidate.whitener, run), sample.weights),
        candidate.labels, candidate.clusters, run);
}

/// Along the neighbour graph, which follows any border.
class Judge {
public:
    /// `graph` is that of the sample's smeared rows.
    Judge(const Sample& sample, const ensemble::DensityGraph& graph)
        : sample_(&sample), graph_(&graph) {
        double total = 0;
        for (Index vertex = 0; vertex < graph.size(); ++vertex) {
            const auto links = graph.nearest(vertex, 6);
            for (const ensemble::Link& link : links) {
                total += graph.mass[vertex] * link.length * link.length /
                         static_cast<double>(links.size());
            }
        }
        squared_link_ =
            total * graph.unit * graph.unit / std::reduce(graph.mass.begin(), graph.mass.end());
    }

    /// The score that compares any two candidates. A convex one must hold its score along lines.
    [[nodiscard]] double score(const Candidate& candidate, Run& run) const {
        if (candidate.clusters < 2) return 0;
        const double along_graph = clarity(graph_valleys(candidate, run));
        if (candidate.method == AutoMethod::ensemble) {
            // Its borders were free to follow chance gaps, so each must be a little deeper.
            return along_graph - 0.1 * static_cast<double>(candidate.clusters - 1);
        }
        // The graph is blind once its links are half as long as the clusters' radius, as with few
        // rows in many columns. Straight lines take over in proportion.
        const double error = sum_of_squares(sample_->smeared_points(), candidate.units.means,
                                            candidate.labels, run) /
                             sample_->points().total_weight();
        const double blindness = 4 * squared_link_ < error ? 4 * squared_link_ / error : 1;
        return std::lerp(along_graph, candidate.score, blindness);
    }

    /// The ensemble's own choice of clusters, less the negligible ones.
    [[nodiscard]] Candidate clear_shapes(Run& run) const {
        Candidate shapes = shape_candidate(*sample_, *graph_, 0, run);
        if (shapes.clusters > 1)
            dissolve(shapes, graph_valleys(shapes, run).negligible, sample_->points(), run);
        return shapes;
    }

private:
    [[nodiscard]] Valleys graph_valleys(const Candidate& candidate, Run& run) const {
        // Borders that k-means draws through one cloud have a ratio of 1.3 to 2.
        constexpr double chance_ratio = 2;
        std::vector<Valley> shallowest(candidate.clusters, Valley{.depth = 1});
        for (const ensemble::Border& border :
             ensemble::valleys_between(*graph_, candidate.labels, run)) {
            const double depth = std::max(-1.0, 1 - chance_ratio / border.depth);
            for (const Label side : {border.a, border.b})
                shallowest[side].depth = std::min(shallowest[side].depth, depth);
        }
        const Points<double> points = sample_->smeared_points();
        const Matrix<double> means =
            cluster_means(points, candidate.labels, candidate.clusters, run);
        return {std::move(shallowest), members_of(points, candidate.labels, means, run)};
    }

    const Sample* sample_;
    const ensemble::DensityGraph* graph_;
    /// The mean squared distance from a row to its nearest neighbours.
    double squared_link_ = 0;
};

}  // namespace covey::automatic
