// Centre adjustment (Algorithm 1): the local descent that follows every move.
#pragma once

#include <covey/kmeans/guide.hpp>
#include <covey/kmeans/hartigan.hpp>

namespace covey::tabu {

/// The sum of squares around the means, less a constant of the data. It needs no pass over the
/// rows, but cancellation makes it fit only for comparing progress.
inline double relative_cost(const ClusterSums& sums) {
    double cost = 0;
    for (Index j = 0; j < sums.sums.rows(); ++j) {
        if (sums.counts[j] > 0) cost -= sums.sums.row(j).squaredNorm() / sums.weights[j];
    }
    return cost;
}

/// One worker's means of adjusting solutions.
class Adjuster {
public:
    Adjuster(const PreparedPoints<double>& prepared, bool single_row_moves, Run& run)
        : assigner(prepared, run), single_row_moves_(single_row_moves) {}

    /// Moves to `centers` and descends. Returns false if it gave up because, at the pace of its
    /// last step, the `relative_cost` would stay above `give_up_above`.
    bool adjust(Partition& state, const Matrix<double>& centers, Random& random,
                double give_up_above = infinity) {
        constexpr int most_steps = 100;
        constexpr double steps_of_hope = 10;
        Index moved = assigner.move_centers(state, centers) + 1;
        double cost = relative_cost(state.sums);
        for (int step = 0; step < most_steps && !assigner.run().stopped(); ++step) {
            if (moved == 0 && !move_single_rows(state)) break;
            next_ = state.centers;
            state.sums.write_means(next_);
            if (state.sums.any_empty()) reseed_empty(state, random);
            const bool by_hartigan = moved == 0;
            moved = assigner.move_centers(state, next_) + static_cast<Index>(by_hartigan);
            const double gain = cost - relative_cost(state.sums);
            cost -= gain;
            if (cost - steps_of_hope * gain > give_up_above) return false;
        }
        return true;
    }

    /// The operations so far, as `Assigner::work` counts them.
    [[nodiscard]] Index work() const { return assigner.work() + sweep_work_; }

    Assigner<double> assigner;

private:
    bool move_single_rows(Partition& state) {
        if (!single_row_moves_) return false;
        const Sweep sweep = hartigan_sweep(assigner.points(), state, next_);
        sweep_work_ += sweep.measured * state.clusters() * (4 + assigner.points().cols / 4);
        return sweep.moved > 0;
    }

    void reseed_empty(const Partition& state, Random& random) {
        const Guide guide(assigner.points(), state);
        for (Index j = 0; j < state.clusters(); ++j) {
            if (state.sums.counts[j] == 0)
                next_.row(j) = assigner.points().matrix().row(guide.needy_row(random));
        }
    }

    bool single_row_moves_;
    Matrix<double> next_;
    Index sweep_work_ = 0;
};

}  // namespace covey::tabu
