// The number of clusters: the one whose swap optimum has the highest silhouette.
#pragma once

#include <map>

#include <covey/index/silhouette.hpp>
#include <covey/methods/medoids/sample.hpp>
#include <covey/methods/medoids/settle.hpp>
#include <covey/methods/medoids/swap.hpp>

namespace covey::medoids {

struct Trial {
    Solution solution{{}, 0};
    double score = -1;
};

/// Tries every small k, larger ones in steps of a fifth, and then closes in on the best.
class Sweep {
public:
    std::map<Index, Trial> trials;

    Sweep(const Problem& problem, Index most, const Random& random, Run& run)
        : problem_(problem), random_(random), run_(run) {
        Indices ladder;
        for (Index k = 2; k < most; k += std::max<Index>(1, k / 5)) ladder.push_back(k);
        ladder.push_back(most);
        for (Indices next = ladder; !next.empty() && (trials.empty() || !run.stopped());
             next = between_best_and_neighbours()) {
            try_all(next);
        }
    }

    [[nodiscard]] const Trial& best() const { return best_entry()->second; }

private:
    [[nodiscard]] std::map<Index, Trial>::const_iterator best_entry() const {
        return std::ranges::max_element(trials, clearly_less,
                                        [](const auto& entry) { return entry.second.score; });
    }

    [[nodiscard]] Indices between_best_and_neighbours() const {
        const auto best = best_entry();
        Indices halfway;
        for (const auto neighbour :
             {best == trials.begin() ? best : std::prev(best), std::next(best)}) {
            if (neighbour != trials.end() && std::abs(neighbour->first - best->first) > 1) {
                halfway.push_back((neighbour->first + best->first) / 2);
            }
        }
        return halfway;
    }

    void try_all(const Indices& counts) {
        std::vector<Trial> found(counts.size());
        run_.parallel_for(std::ssize(counts), [&](Index task, int) {
            if (task > 0 && run_.stopped()) return;
            Random random = random_.stream(counts[task]);
            Solution solution =
                solution_of(problem_, random_medoids(problem_, counts[task], random), run_);
            polish(problem_, solution, run_);
            Trial& trial = found[task];
            trial.solution = distinct_medoids(problem_, solution.medoids, run_);
            if (trial.solution.clusters() < 2) return;
            trial.score = silhouettes(problem_.distances, trial.solution.labels, problem_.weights,
                                      Silhouette::standard, run_)
                              .score;
        });
        for (std::size_t task = 0; task < counts.size(); ++task) {
            if (found[task].solution.clusters() > 0) trials[counts[task]] = std::move(found[task]);
        }
    }

    Problem problem_;
    Random random_;
    Run& run_;
};

/// Marks the rows of clusters that are too small to be groups: under a fifth of the mean cluster,
/// and under half the root of the table's `rows`. Returns whether there are any.
inline bool mark_tiny_clusters(const Sample& sample, const Solution& solution, double rows,
                               Mask& marks) {
    std::vector<double> sizes(solution.clusters());
    const double total = std::reduce(sample.weights.begin(), sample.weights.end());
    for (Index i = 0; i < sample.size(); ++i)
        sizes[solution.labels[i]] += sample.weights[i] / total * rows;
    const double least =
        std::min(rows / static_cast<double>(5 * solution.clusters()), std::sqrt(rows) / 2);
    for (Index i = 0; i < sample.size(); ++i)
        marks[i] |= clearly_less(sizes[solution.labels[i]], least);
    return clearly_less(std::ranges::min(sizes), least);
}

struct Count {
    /// Rows of the whole table.
    Indices medoids;
    std::map<Index, double> scores;
    /// Rows that are farther than this from all of them are strays.
    double reach = infinity;
};

/// Stray rows earn a high silhouette as clusters of their own. So if the best trial has tiny
/// clusters, the sweep is repeated without the tiny clusters of any trial.
inline Count count_groups(const Problem& whole, Sample sample, Index most, const Random& random,
                          Run& run) {
    constexpr int most_sweeps = 4;
    const double rows = effective_rows(whole.weights, whole.rows());
    const bool sampled = sample.size() < whole.rows();
    for (int sweeps = 1;; ++sweeps) {
        // A sampled row stands for unseen neighbours, not for copies of itself.
        const double heaviest = sampled ? std::ranges::max(sample.weights) : 1;
        for (double& weight : sample.weights) weight /= heaviest;
        const Subproblem part(whole.distances, sample, run);
        const auto pairs = static_cast<Index>(std::min(effective_rows(sample.weights, 0) / 2, 1e9));
        const Sweep sweep(part.problem(),
                          std::min({most, std::max<Index>(2, pairs), sample.size()}), random, run);
        run.report(0.8);
        const Solution& best = sweep.best().solution;
        const double reach = std::ranges::max(best.near);
        Mask tiny(sample.size());
        if (sweeps == most_sweeps || run.stopped() || reach == 0 ||
            !mark_tiny_clusters(sample, best, rows, tiny)) {
            Count count{sample.rows_at(best.medoids), {}, sweeps > 1 ? reach : infinity};
            for (const auto& [asked, trial] : sweep.trials)
                count.scores.emplace(trial.solution.clusters(), trial.score);
            count.scores[best.clusters()] = sweep.best().score;
            return count;
        }
        for (const auto& [k, trial] : sweep.trials)
            mark_tiny_clusters(sample, trial.solution, rows, tiny);
        Sample rest;
        for (Index i = 0; i < sample.size(); ++i) {
            if (tiny[i] != 0) continue;
            rest.rows.push_back(sample.rows[i]);
            rest.weights.push_back(sample.weights[i]);
        }
        if (rest.size() > 0) sample = std::move(rest);
    }
}

}  // namespace covey::medoids
