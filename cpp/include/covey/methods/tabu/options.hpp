// The settings and the result of the tabu search.
#pragma once

#include <covey/kmeans/result.hpp>

namespace covey {

enum class TabuMoves : std::uint8_t {
    /// Relocate centres by removal cost and error, recombine elite solutions, move single rows.
    guided,
    /// As published: redraw coordinates within cells of the features' ranges.
    cells
};

struct TabuOptions {
    Index clusters = 8;
    TabuMoves moves = TabuMoves::guided;
    /// 0 stops when the best has long stood still, or a budget of work is spent.
    Index iterations = 0;
    /// Multiplies the patience and the budget of that rule: more finds rarer optima, more slowly.
    double effort = 1;
    /// Trial solutions in each iteration; also the most threads that the search can use.
    Index trials = 8;
    /// Iterations without a change before a jump; 0 grows with the number of clusters.
    Index patience = 0;
    /// Best solutions remembered for intensification; 0 turns it off.
    Index elite_size = 5;
    /// Recent partitions that may not be accepted again.
    Index tabu_size = 10;
    /// Finish each adjustment with Hartigan's moves, which pay most when clusters are small.
    bool single_row_moves = true;
    /// Search on a weighted sample of a large table, then polish on all rows.
    bool summarize = true;
    std::uint64_t seed = 0;
    Weights weights = {};
    Control control = {};

    /// MHTSASM as published (Alotaibi 2022).
    static TabuOptions paper(Index clusters) {
        return {.clusters = clusters,
                .moves = TabuMoves::cells,
                .iterations = 300,
                .trials = 10,
                .patience = 3,
                .single_row_moves = false,
                .summarize = false};
    }
};

struct TabuResult : KMeansResult {
    /// The least sum of squares after each iteration, never rising; the last is `inertia`. While
    /// the search runs on a sample it is an estimate.
    std::vector<double> history;
};

}  // namespace covey
