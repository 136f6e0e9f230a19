// The swap optimum and its silhouette for a range of k, and the k that they speak for.
#pragma once

#include <map>
#include <optional>

#include <covey/index/silhouette.hpp>
#include <covey/methods/medoids/settle.hpp>
#include <covey/methods/medoids/swap.hpp>

namespace covey::medoids {

struct Trial {
    Clusters solution;
    double silhouette = -1;
    /// The rows of clusters that are too small to be groups, if they are few.
    Indices strays = {};
    /// Whether they are too many to be strays.
    bool shattered = false;
};

/// Tries every small k and larger ones in steps of a fifth, and then closes in on the best.
class Sweep {
public:
    /// By the k that was asked for.
    std::map<Index, Trial> trials;

    /// It looks beyond `most`, to tell whether that bound hides groups.
    Sweep(const Problem& problem, double table_rows, Index most, const Random& random, Run& run)
        : problem_(problem),
          rows_(effective_rows(problem.weights(), 0)),
          table_rows_(table_rows),
          random_(random),
          run_(run) {
        const auto limit = static_cast<Index>(
            std::min(std::max(2.0, rows_ / 2), static_cast<double>(problem.rows())));
        most_ = std::min(most, limit);
        const Index top = std::min(std::max<Index>(most, 64), limit);
        climb(2, top, {most_});
        const auto promising = [&](const auto& entry) {
            return 2 * entry.first > top && entry.second.silhouette > reasonable;
        };
        if (std::ranges::any_of(trials, promising)) climb(top, std::min(2 * top, limit), {});
        while (!run.stopped() && try_all(around_best())) {
        }
    }

    /// The silhouette of categories drifts upwards with k, as clusters close in on single
    /// combinations of levels. So a rise within the next doubling of k counts against a trial, and
    /// more clusters than the root of the rows need a clear peak.
    [[nodiscard]] double merit(Index k) const {
        const Trial& trial = trials.at(k);
        if (trial.shattered && k > trials.begin()->first) return -infinity;
        double ahead = trial.silhouette;
        const Trial* last = &trial;
        for (auto next = trials.upper_bound(k); next != trials.end() && next->first <= 2 * k;
             ++next) {
            last = &next->second;
            ahead = std::max(ahead, last->silhouette);
        }
        const auto clusters = static_cast<double>(trial.solution.count());
        // A silhouette of 1 means that each cluster holds copies of one row, and at least two.
        if (clusters <= std::max(2.0, std::sqrt(rows_)) || !clearly_less(trial.silhouette, 1)) {
            return trial.silhouette - 3 * (ahead - trial.silhouette);
        }
        const bool falls = ahead == trial.silhouette &&
                           static_cast<double>(last->solution.count()) > 1.5 * clusters;
        return falls && trial.silhouette > reasonable ? trial.silhouette : -infinity;
    }

    [[nodiscard]] const Trial& best() const {
        const auto found = trials.find(std::min(best_k(), most_));
        return (found != trials.end() ? found : trials.begin())->second;
    }

private:
    /// Above this, Kaufman and Rousseeuw speak of a reasonable structure.
    static constexpr double reasonable = 0.5;

    [[nodiscard]] Index best_k() const {
        Index best = trials.begin()->first;
        for (const auto& [k, trial] : trials) {
            if (clearly_less(merit(best), merit(k))) best = k;
        }
        return best;
    }

    [[nodiscard]] Indices around_best() const {
        const auto best = trials.find(best_k());
        if (best->first > 2 * most_) return {};
        const Index below = best == trials.begin() ? best->first : std::prev(best)->first;
        const Index above = std::next(best) == trials.end() ? best->first : std::next(best)->first;
        return {(below + best->first) / 2, (best->first + above) / 2};
    }

    void climb(Index from, Index to, Indices counts) {
        for (Index k = from; k < to; k += std::max<Index>(1, k / 5)) counts.push_back(k);
        counts.push_back(to);
        try_all(std::move(counts));
    }

    /// Returns whether any of them was new.
    bool try_all(Indices counts) {
        std::ranges::sort(counts);
        counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
        std::erase_if(counts, [&](Index k) { return trials.contains(k); });
        std::vector<std::optional<Trial>> found(counts.size());
        run_.parallel_for(std::ssize(counts), [&](Index task, int) {
            if ((task > 0 || !trials.empty()) && run_.stopped()) return;
            found[task] = try_one(counts[task]);
            run_.report(0.6 * static_cast<double>(task) / static_cast<double>(counts.size()));
        });
        for (std::size_t task = 0; task < counts.size(); ++task) {
            if (auto& trial = found[task]) trials.emplace(counts[task], std::move(*trial));
        }
        return !counts.empty();
    }

    [[nodiscard]] Trial try_one(Index k) const {
        Random random = random_.stream(k);
        Solution solution(problem_, problem_.draw(k, random), run_);
        polish(problem_, solution, run_);
        Trial trial{distinct_medoids(problem_.distances(), solution.medoids, run_)};
        const Index tiny_clusters = find_strays(trial);
        if (trial.solution.count() < 2) return trial;
        trial.silhouette = silhouette_of(trial.solution, problem_.weights());
        const double heaviest = std::ranges::max(problem_.weights());
        const bool exact_groups = !clearly_less(trial.silhouette, 1) && 4 * tiny_clusters <= k;
        if (heaviest <= 1 || exact_groups) return trial;
        // Copies alone make any cluster of one combination of levels look perfect, so half of the
        // score comes from distances to other rows only.
        std::vector<double> single(problem_.weights().begin(), problem_.weights().end());
        for (double& weight : single) weight /= heaviest;
        trial.silhouette = (trial.silhouette + silhouette_of(trial.solution, single)) / 2;
        return trial;
    }

    [[nodiscard]] double silhouette_of(const Clusters& solution, Weights weights) const {
        return silhouettes({problem_.distances(), solution.labels, weights}, run_).score;
    }

    /// A group has a fifth of the mean cluster's rows, or half the root of the table's. Returns how
    /// many clusters have less.
    Index find_strays(Trial& trial) const {
        const Clusters& solution = trial.solution;
        const double per_weight =
            table_rows_ / std::reduce(problem_.weights().begin(), problem_.weights().end());
        std::vector<double> sizes(solution.count());
        for (Index i = 0; i < problem_.rows(); ++i)
            sizes[solution.labels[i]] += problem_.weights()[i] * per_weight;
        double least = std::min(table_rows_ / static_cast<double>(5 * solution.count()),
                                std::sqrt(table_rows_) / 2);
        const auto tiny = [&](double size) { return clearly_less(size, least); };
        double count = 0;
        for (const double size : sizes) count += tiny(size) ? size : 0;
        trial.shattered = count > std::max(5.5, table_rows_ / 20);
        const Index tiny_clusters = std::ranges::count_if(sizes, tiny);
        // Where no cluster has any spread, a row that repeats is a group.
        if (std::ranges::max(solution.near) == 0) least = std::min(least, 1.5);
        for (Index i = 0; i < problem_.rows() && !trial.shattered; ++i) {
            if (tiny(sizes[solution.labels[i]])) trial.strays.push_back(i);
        }
        return tiny_clusters;
    }

    const Problem& problem_;
    double rows_;
    /// Of the table that the problem is a sample of.
    double table_rows_;
    Index most_ = 0;
    Random random_;
    Run& run_;
};

}  // namespace covey::medoids
