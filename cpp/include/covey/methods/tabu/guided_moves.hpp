// The default moves, steered by the current partition rather than by a grid of cells.
#pragma once

#include <covey/kmeans/graft.hpp>
#include <covey/kmeans/guide.hpp>
#include <covey/kmeans/seeding.hpp>
#include <covey/methods/tabu/lists.hpp>

namespace covey::tabu {

class GuidedMoves {
public:
    /// Hopeless trials are cut short, and only solutions that no trial improves become elite.
    static constexpr bool guided = true;

    GuidedMoves(const Points<double>& points, Index /*clusters*/)
        : points_(points), seeder_(points) {}

    Matrix<double> initial(Index clusters, Random& random, Run& run) const {
        return copy_rows(points_, seeder_.choose(clusters, {}, random, run));
    }

    void accepted(const Partition& state, bool /*improvement*/) { guide_ = Guide(points_, state); }

    /// Moves one centre to where the error is: a spare one, or now and then a neighbour, which
    /// rearranges a region without changing its number of centres.
    void trial(Matrix<double>& centers, Random& random) const {
        const Index row = guide_.needy_row(random);
        const Index neighbours = std::min<Index>(centers.rows(), 3);
        const Index j = random.chance(1.0 / 3)
                            ? nearest_first(centers, points_.row(row))[random.below(neighbours)]
                            : guide_.spare_center(random);
        centers.row(j) = points_.matrix().row(row);
    }

    /// Recombines two elite solutions, and shakes the child so that it need not fall back to
    /// either.
    void intensify(Matrix<double>& centers, const EliteList& elite, Random& random) const {
        centers = elite.draw(random);
        graft(centers, elite.draw(random), random);
        for (int shake = 0; shake < 2; ++shake) {
            const Index row = guide_.needy_row(random);
            centers.row(random.below(centers.rows())) = points_.matrix().row(row);
        }
    }

    void diversify(Matrix<double>& centers, Random& random, Run& run) const {
        centers = initial(centers.rows(), random, run);
    }

private:
    Points<double> points_;
    Seeder seeder_;
    Guide guide_;
};

}  // namespace covey::tabu
