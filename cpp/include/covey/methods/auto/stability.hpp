// How well each cluster comes back when the method starts afresh on part of the rows (after
// Hennig 2007).
#pragma once

#include <covey/methods/auto/gaussian_search.hpp>

namespace covey::automatic {

/// The labels that the candidate's method gives `part`, for as many clusters.
inline Labels refit(const Sample& part, const Candidate& chosen, Random random, Run& run) {
    const Index clusters = std::min(chosen.clusters, part.rows());
    if (chosen.method == AutoMethod::ensemble) {
        return shape_candidate(part, ensemble::density_graph(part.smeared_points(), run), clusters,
                               run)
            .labels;
    }
    const Matrix<double> whitened =
        chosen.whitened_start ? project(part.coordinates, chosen.whitener, run) : Matrix<double>();
    const Points<double> points =
        chosen.whitened_start ? points_of(whitened, part.weights) : part.all_columns();
    const auto [found, labels] =
        *partitions(points, 2 * clusters + 8, clusters, clusters, random, run).begin();
    if (chosen.method == AutoMethod::kmeans) return labels;
    const std::optional<Candidate> gaussian = refined(part, labels, found, run);
    return gaussian ? gaussian->labels : labels;
}

/// Per cluster, the mean Jaccard overlap with its best match in each refit; NaN if out of time.
inline std::vector<double> stability_of(const Sample& sample, const Candidate& chosen,
                                        const Random& streams, Run& run) {
    constexpr Index refits = 6;
    const Index clusters = chosen.clusters;
    if (clusters == 1) return {1.0};
    const Points<double> points = sample.points();
    const Index size = std::min((3 * points.rows + 3) / 4, std::max<Index>(1500, 60 * clusters));
    Matrix<double> overlaps = Matrix<double>::Constant(refits, clusters, -1);
    run.parallel_for(refits, [&](Index round, int) {
        if (run.stopped()) return;
        const auto [part, rows] = sample.part(size, streams.stream(round));
        const Labels again = refit(part, chosen, streams.stream(refits + round), run);
        std::map<std::pair<Label, Label>, double> shared;
        std::vector<double> own(clusters);
        std::vector<double> other(size);
        for (Index place = 0; place < size; ++place) {
            const double weight = points.weight(rows[place]);
            shared[{chosen.labels[rows[place]], again[place]}] += weight;
            own[chosen.labels[rows[place]]] += weight;
            other[again[place]] += weight;
        }
        for (const auto& [pair, both] : shared) {
            double& best = overlaps(round, pair.first);
            best = std::max(best, both / (own[pair.first] + other[pair.second] - both));
        }
    });
    std::vector<double> stability(clusters);
    for (Index j = 0; j < clusters; ++j) {
        const auto met = static_cast<double>((overlaps.col(j).array() >= 0).count());
        stability[j] = met > 0 ? std::min(1.0, overlaps.col(j).cwiseMax(0).sum() / met)
                               : std::numeric_limits<double>::quiet_NaN();
    }
    return stability;
}

}  // namespace covey::automatic
