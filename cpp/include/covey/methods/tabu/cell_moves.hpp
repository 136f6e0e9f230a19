// The published moves, steered by the adaptive search memory: counts of visits and of improvements
// for each centre, feature and cell of that feature's range.
#pragma once

#include <covey/kmeans/assigner.hpp>
#include <covey/kmeans/seeding.hpp>
#include <covey/methods/tabu/lists.hpp>

namespace covey::tabu {

class CellMoves {
public:
    /// Every trial is adjusted to the end, and every solution passed through may become elite.
    static constexpr bool guided = false;

    CellMoves(const Points<double>& points, Index clusters)
        : points_(points),
          low_(points.matrix().colwise().minCoeff()),
          width_((points.matrix().colwise().maxCoeff() - low_) / cells),
          visits_(clusters * points.cols),
          gains_(clusters * points.cols) {}

    Matrix<double> initial(Index clusters, Random& random, Run& /*run*/) const {
        return random_centers(points_, clusters, random);
    }

    /// Counts an improvement for the cell of each coordinate (ASMu).
    void accepted(const Partition& state, bool improvement) {
        if (!improvement) return;
        for (Index j = 0; j < state.clusters(); ++j) {
            for (Index c = 0; c < points_.cols; ++c)
                ++gains_[slot(j, c)][cell_of(state.centers(j, c), c)];
        }
    }

    /// Algorithm 4: redraws some features of one centre, each in a random cell.
    void trial(Matrix<double>& centers, Random& random) {
        const Index j = random.below(centers.rows());
        for (const Index c : some_features(random))
            visit(centers, j, c, draw_in(random.below(cells), c, random));
    }

    /// Algorithm 2: pulls an elite solution towards the cells that improved most often.
    void intensify(Matrix<double>& centers, const EliteList& elite, Random& random) {
        centers = elite.draw(random);
        for_extreme_cells(gains_, 1, centers.rows(), random, [&](Index j, Index c, double value) {
            visit(centers, j, c, centers(j, c) + random.uniform() * (value - centers(j, c)));
        });
    }

    /// Algorithm 3: sends the centres to the cells that were visited least.
    void diversify(Matrix<double>& centers, Random& random, Run& /*run*/) {
        for_extreme_cells(visits_, -1, centers.rows(), random,
                          [&](Index j, Index c, double value) { visit(centers, j, c, value); });
    }

private:
    static constexpr Index cells = 9;
    using Counts = std::vector<std::array<int, cells>>;

    [[nodiscard]] Index slot(Index j, Index c) const { return j * points_.cols + c; }

    [[nodiscard]] Index cell_of(double value, Index c) const {
        if (width_[c] == 0) return 0;
        return std::clamp<Index>(static_cast<Index>((value - low_[c]) / width_[c]), 0, cells - 1);
    }

    double draw_in(Index cell, Index c, Random& random) const {
        return low_[c] + (static_cast<double>(cell) + random.uniform()) * width_[c];
    }

    std::vector<Index> some_features(Random& random) const {
        return random.distinct(1 + random.below(points_.cols), points_.cols);
    }

    /// Sets a coordinate and counts the visit (ASMv).
    void visit(Matrix<double>& centers, Index j, Index c, double value) {
        centers(j, c) = value;
        ++visits_[slot(j, c)][cell_of(value, c)];
    }

    /// For each centre, takes a random number of the features whose extreme count is most extreme
    /// (largest if `sign` is 1, smallest if -1), and calls `use(j, c, value in that cell)`.
    void for_extreme_cells(const Counts& counts, int sign, Index clusters, Random& random,
                           FunctionRef<void(Index, Index, double)> use) const {
        struct Choice {
            double key = -infinity;
            Index feature = 0;
            Index cell = 0;
        };
        for (Index j = 0; j < clusters; ++j) {
            std::vector<Choice> choices(points_.cols);
            for (Index c = 0; c < points_.cols; ++c) {
                for (Index cell = 0; cell < cells; ++cell) {
                    // A fraction below 1 breaks ties between counts at random.
                    const double key = sign * counts[slot(j, c)][cell] + random.uniform();
                    if (key > choices[c].key) choices[c] = {key, c, cell};
                }
            }
            std::ranges::sort(choices, std::greater{}, &Choice::key);
            choices.resize(1 + random.below(points_.cols));
            for (const Choice& choice : choices)
                use(j, choice.feature, draw_in(choice.cell, choice.feature, random));
        }
    }

    Points<double> points_;
    Eigen::RowVectorXd low_;
    Eigen::RowVectorXd width_;
    Counts visits_;
    Counts gains_;
};

}  // namespace covey::tabu
