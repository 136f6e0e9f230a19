// The number of clusters, found on a sample that is cleared of stray rows.
#pragma once

#include <covey/methods/medoids/sample.hpp>
#include <covey/methods/medoids/sweep.hpp>

namespace covey::medoids {

/// Keeps one of each set of rows that are at distance zero, with their weight. The heaviest row
/// weighs 1 before that, so that only real copies count as several rows.
inline Sample merge_copies(const Dissimilarity& whole, const Sample& sample, Run& run) {
    const auto distances = whole.select(sample.rows, sample.rows);
    Indices first = index_range(0, sample.size());
    run.for_blocks(sample.size(), Tile::max_rows, [&](Index begin, Index end, int) {
        for_each_tile(*distances, {begin, end}, {0, end}, [&](const Tile& tile) {
            for (Index r = 0, i = tile.first_row; r < tile.rows; ++r, ++i) {
                const Index j = std::find(tile.row(r), tile.row(r) + tile.cols, 0.0) - tile.row(r);
                if (j < tile.cols) first[i] = std::min(first[i], tile.first_col + j);
            }
        });
    });
    const double heaviest = std::ranges::max(sample.weights);
    Sample merged;
    Indices place(sample.size());
    for (Index i = 0; i < sample.size(); ++i) {
        place[i] = first[i] < i ? place[first[i]] : merged.size();
        if (first[i] == i) merged.add(sample.rows[i], 0);
        merged.weights[place[i]] += sample.weights[i] / heaviest;
    }
    return merged;
}

struct Count {
    /// Rows of the whole table.
    Indices medoids;
    std::map<Index, double> scores;
    /// Rows that are farther than this from all of them are strays.
    double reach = infinity;
};

/// Stray rows earn a high silhouette as clusters of their own. So if the best trial has any,
/// the sweep is repeated without the strays of all trials.
inline Count count_groups(const Problem& whole, Sample sample, Index most, const Random& random,
                          Run& run) {
    constexpr int most_sweeps = 4;
    const auto rows = static_cast<double>(whole.rows());
    sample = merge_copies(whole.exact(), sample, run);
    for (int sweeps = 1;; ++sweeps) {
        Problem part(whole.exact(), sample);
        part.store(run);
        const Sweep sweep(part, rows, most, random, run);
        const Clusters& best = sweep.best().solution;
        const double reach = std::ranges::max(best.near);
        if (sweeps == most_sweeps || run.stopped() || sweep.best().strays.empty()) {
            Count count{sample.rows_at(best.medoids), {}, sweeps > 1 ? reach : infinity};
            for (const auto& [k, trial] : sweep.trials) {
                const double merit = sweep.merit(k);
                if (k <= most && merit > -infinity)
                    count.scores.emplace(trial.solution.count(), merit);
            }
            return count;
        }
        Mask tiny(sample.size());
        for (const auto& [k, trial] : sweep.trials) {
            for (const Index i : trial.strays) tiny[i] = 1;
        }
        Sample rest;
        for (Index i = 0; i < sample.size(); ++i) {
            if (tiny[i] == 0) rest.add(sample.rows[i], sample.weights[i]);
        }
        if (rest.size() > 0) sample = std::move(rest);
    }
}

}  // namespace covey::medoids
