// The criterion for numbers, in clusters of any shape: how many clusters stand clear. Each cluster
// counts from -1 to 1 by the depth of the shallowest density valley on its border.
#pragma once

#include <covey/index/straight_valleys.hpp>
#include <covey/methods/auto/candidate.hpp>

namespace covey::automatic {

/// Every number of clusters up to this is tried with Gaussians, however k-means fares there.
inline constexpr Index coarse_clusters = 8;

/// Along straight lines: the steadier gauge, but it cannot see a border that cuts a bent shape.
inline double line_score(const Sketch& sketch, const Candidate& candidate, Run& run) {
    const Matrix<double> rows = candidate.whitener.size() > 0
                                    ? project(sketch.smeared, candidate.whitener, run)
                                    : sketch.smeared;
    return straight_valleys(points_of(rows, sketch.summary.weights), candidate.labels,
                            candidate.clusters, run)
        .score;
}

/// Along the neighbour graph, which follows any border.
class Judge {
public:
    /// `graph` is that of the sketch's smeared rows.
    Judge(const Sketch& sketch, const ensemble::DensityGraph& graph)
        : sketch_(&sketch), graph_(&graph) {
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

    /// The score that compares any two candidates. A convex one must hold its `line_score`.
    [[nodiscard]] double score(const Candidate& candidate, Run& run) const {
        if (candidate.clusters < 2) return 0;
        const double along_graph = graph_valleys(candidate, run).score;
        if (candidate.method == AutoMethod::ensemble) {
            // Its borders were free to follow chance gaps, so each must be a little deeper.
            return along_graph - 0.1 * static_cast<double>(candidate.clusters - 1);
        }
        // The graph is blind once its links are as long as the clusters
        // are wide, as with few rows in many columns. Straight lines take over in proportion.
        const double error = sum_of_squares(sketch_->smeared_points(), candidate.units.means,
                                            candidate.labels, run) /
                             sketch_->points().total_weight();
        const double blindness = squared_link_ < error ? squared_link_ / error : 1;
        return std::lerp(along_graph, candidate.score, blindness);
    }

    [[nodiscard]] Valleys graph_valleys(const Candidate& candidate, Run& run) const {
        // Borders that k-means draws through one cloud have a ratio of 1.3 to 2.
        constexpr double chance_ratio = 2;
        std::vector<Valley> shallowest(candidate.clusters, Valley{.depth = 1});
        for (const ensemble::Valley& border :
             ensemble::valleys_between(*graph_, candidate.labels, run)) {
            const double depth = std::max(-1.0, 1 - chance_ratio / border.depth);
            for (const Label side : {border.a, border.b})
                shallowest[side].depth = std::min(shallowest[side].depth, depth);
        }
        const Points<double> points = sketch_->smeared_points();
        const Matrix<double> means =
            cluster_means(points, candidate.labels, candidate.clusters, run);
        return {std::move(shallowest), members_of(points, candidate.labels, means, run)};
    }

private:
    const Sketch* sketch_;
    const ensemble::DensityGraph* graph_;
    /// The mean squared distance from a row to its nearest neighbours.
    double squared_link_ = 0;
};

}  // namespace covey::automatic
