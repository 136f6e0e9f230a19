// How well each cluster comes back when the method starts afresh on part of the rows (after
// Hennig 2007).
#pragma once

#include <covey/methods/auto/candidate.hpp>
#include <covey/methods/symbiotic/ladder.hpp>

namespace covey::automatic {

/// The labels that the candidate's method gives `rows` of the sketch, for as many clusters.
inline Labels refit(const Sketch& sketch, std::span<const Index> rows, const Candidate& chosen,
                    Random& random, Run& run) {
    const Matrix<double> coordinates = copy_rows(sketch.points(), rows);
    std::vector<double> weights;
    for (const Index i : rows) weights.push_back(sketch.points().weight(i));
    const Points<double> points = points_of(coordinates, weights);
    const Index clusters = std::min(chosen.clusters, points.rows);
    if (chosen.method == AutoMethod::ensemble) {
        const Matrix<double> smeared = copy_rows(sketch.smeared_points(), rows);
        const Points<double> blurred = points_of(smeared, weights);
        return shape_candidate(points, blurred, ensemble::density_graph(blurred, run), clusters,
                               run)
            .labels;
    }
    const PreparedPoints prepared(points, run);
    Assigner<double> assigner(prepared, run);
    auto ladder = symbiotic::descend_ladder(assigner, std::min(points.rows, 2 * clusters + 8),
                                            clusters, clusters, random);
    const Candidate round =
        round_candidate(result_of(assigner, std::move(ladder.back()), 0, false));
    if (chosen.method == AutoMethod::kmeans) return round.labels;
    return gaussian_candidate(coordinates, weights, round, sketch.rounding_covariance, run)
        .value_or(round)
        .labels;
}

/// Per cluster, the mean Jaccard overlap with its best match in each refit; NaN if out of time.
inline std::vector<double> stability_of(const Sketch& sketch, const Candidate& chosen,
                                        const Random& streams, Run& run) {
    constexpr Index refits = 6;
    const Index clusters = chosen.clusters;
    if (clusters == 1) return {1.0};
    const Points<double> points = sketch.points();
    const Index size = std::min((3 * points.rows + 3) / 4, std::max<Index>(1500, 60 * clusters));
    Matrix<double> overlaps = Matrix<double>::Constant(refits, clusters, -1);
    run.parallel_for(refits, [&](Index round, int) {
        if (run.stopped()) return;
        Random random = streams.stream(round);
        const std::vector<Index> rows = random.distinct(size, points.rows);
        const Labels again = refit(sketch, rows, chosen, random, run);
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
