// The loop of MHTSASM (Algorithm 6), for either kind of moves.
#pragma once

#include <covey/methods/tabu/adjust.hpp>
#include <covey/methods/tabu/lists.hpp>
#include <covey/methods/tabu/options.hpp>

namespace covey::tabu {

struct Found {
    Matrix<double> centers;
    double inertia = infinity;
    std::vector<double> history = {};
};

template <class Moves>
class Search {
public:
    /// The search ends at `deadline` seconds, if not before.
    Search(const Points<double>& points, const TabuOptions& options, double deadline, Run& run)
        : options_(options),
          deadline_(deadline),
          run_(run),
          prepared_(points, run),
          adjusters_(run.threads(), Adjuster(prepared_, options.single_row_moves, run)),
          moves_(points, options.clusters),
          random_(options.seed),
          tabu_(options.tabu_size),
          elite_(options.elite_size),
          trials_(options.trials) {}

    Found run() {
        jump_to(moves_.initial(options_.clusters, random_, run_));
        require(std::isfinite(best_.inertia), "the values are too large: their squares overflow");
        const bool nothing_to_gain =
            options_.clusters == 1 || current_.sums.any_empty() || best_.inertia == 0;
        const Index patience =
            options_.patience > 0 ? options_.patience : 3 + options_.clusters / options_.trials;
        Index unchanged = 0;
        while (!nothing_to_gain && !out_of_time() && progress() < 1) {
            unchanged = try_neighbours() ? 0 : unchanged + 1;
            if (unchanged >= patience) {
                jump();
                unchanged = 0;
            }
            best_.history.push_back(best_.inertia);
            run_.report(progress());
        }
        if (!nothing_to_gain) refine();
        return std::move(best_);
    }

private:
    struct Trial {
        Matrix<double> centers;
        Partition state;
        double inertia = infinity;
    };

    static bool below(double inertia, double other) { return inertia < other * (1 - 1e-12); }
    /// Whether the difference is more than a few rows on a border make.
    static bool gains(double inertia, double other) { return inertia < other * (1 - 1e-5); }
    bool out_of_time() { return run_.stopped() || run_.seconds() >= deadline_; }

    [[nodiscard]] double work() const {
        Index total = 0;
        for (const Adjuster& adjuster : adjusters_) total += adjuster.work();
        return static_cast<double>(total);
    }

    /// Counts trials and operations, not seconds, so that a seed fixes the result.
    [[nodiscard]] double progress() const {
        const auto done = static_cast<double>(best_.history.size());
        if (options_.iterations > 0) return done / static_cast<double>(options_.iterations);
        const double idle_trials =
            (done - static_cast<double>(last_gain_)) * static_cast<double>(options_.trials);
        const double enough_trials = 30 * static_cast<double>(options_.clusters + 20);
        constexpr double enough_work = 2e9;
        const double spent = work() / enough_work;
        // Fresh starts that keep ending at the best show an easy table. A cheap search goes on all
        // the same, because a rare optimum costs it only milliseconds.
        const double agreement = std::min(static_cast<double>(returns_) / 3, 50 * spent);
        return std::max({idle_trials / enough_trials, spent, agreement}) / options_.effort;
    }

    /// Makes the trial solutions and takes the best that improves and is not tabu.
    bool try_neighbours() {
        for (Trial& trial : trials_) {
            trial.centers = current_.centers;
            moves_.trial(trial.centers, random_);
        }
        // Hartigan's moves at the end can still gain a few rows' worth of error.
        const double margin = 2 * inertia_ / static_cast<double>(prepared_.points.rows);
        const double give_up_above =
            Moves::guided ? relative_cost(current_.sums) + margin : infinity;
        const Random streams(random_.bits());
        run_.parallel_for(options_.trials, [&](Index t, int worker) {
            Trial& trial = trials_[t];
            trial.inertia = infinity;
            if (run_.stopped()) return;
            trial.state = current_;
            Random random = streams.stream(t);
            if (adjusters_[worker].adjust(trial.state, trial.centers, random, give_up_above)) {
                trial.inertia = adjusters_[worker].assigner.inertia(trial.state);
            }
        });

        const Trial* chosen = nullptr;
        for (const Trial& trial : trials_) {
            if (!below(trial.inertia, chosen != nullptr ? chosen->inertia : inertia_)) continue;
            const bool aspires = below(trial.inertia, best_.inertia);
            if (aspires || !tabu_.contains(key_of(trial.state))) chosen = &trial;
        }
        if (chosen != nullptr) accept(chosen->state.centers, chosen->inertia, true);
        return chosen != nullptr;
    }

    /// Intensification and diversification take turns; a new best restarts with the former.
    void jump() {
        elite_.enter(current_.centers, inertia_);
        if (afresh_) returns_ = gains(best_.inertia, inertia_) ? 0 : returns_ + 1;
        Matrix<double> centers = current_.centers;
        afresh_ = jumps_++ % 2 == 1 || elite_.empty();
        if (afresh_) {
            moves_.diversify(centers, random_, run_);
        } else {
            moves_.intensify(centers, elite_, random_);
        }
        jump_to(centers);
    }

    void jump_to(const Matrix<double>& centers) {
        Adjuster& adjuster = adjusters_.front();
        Partition state = adjuster.assigner.start(centers);
        adjuster.adjust(state, centers, random_);
        accept(state.centers, adjuster.assigner.inertia(state), false);
    }

    /// The final refinement: trials around the best solution for as long as they improve it.
    void refine() {
        accept(best_.centers, best_.inertia, false);
        while (!out_of_time() && try_neighbours()) best_.history.push_back(best_.inertia);
    }

    void accept(const Matrix<double>& centers, double inertia, bool improvement) {
        // Fresh, tight bounds make every trial from here cheaper.
        current_ = adjusters_.front().assigner.start(centers);
        inertia_ = inertia;
        moves_.accepted(current_, improvement);
        tabu_.enter(key_of(current_));
        if (!Moves::guided) elite_.enter(centers, inertia);
        if (best_.centers.size() > 0 && !below(inertia, best_.inertia)) return;
        if (gains(inertia, best_.inertia)) {
            last_gain_ = std::ssize(best_.history);
            returns_ = 0;
        }
        best_.centers = centers;
        best_.inertia = inertia;
        jumps_ = 0;
    }

    static std::uint64_t key_of(const Partition& state) {
        return TabuList::key_of(state.labels, state.clusters());
    }

    const TabuOptions& options_;
    double deadline_;
    Run& run_;
    PreparedPoints<double> prepared_;
    std::vector<Adjuster> adjusters_;
    Moves moves_;
    Random random_;
    TabuList tabu_;
    EliteList elite_;
    std::vector<Trial> trials_;
    Partition current_;
    double inertia_ = infinity;
    Found best_;
    Index last_gain_ = 0;
    Index jumps_ = 0;
    /// Whether the last jump was a fresh start, and how many of those in a row ended at the best.
    bool afresh_ = false;
    Index returns_ = 0;
};

}  // namespace covey::tabu
