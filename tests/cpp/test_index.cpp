#include <covey/distance/pairwise.hpp>
#include <covey/index/calinski_harabasz.hpp>
#include <covey/index/cs.hpp>
#include <covey/index/davies_bouldin.hpp>
#include <covey/support/random.hpp>

#include "check.hpp"

namespace index_test {

using namespace covey;

struct Sample {
    Matrix<double> rows;
    Labels labels;
    std::vector<double> weights;

    Sample(Index count, Index cols) : rows(count, cols) {
        Random random(count + cols);
        for (Index i = 0; i < count; ++i) {
            labels.push_back(static_cast<Label>(random.below(3)));
            weights.push_back(static_cast<double>(random.below(4)));
            for (Index j = 0; j < cols; ++j) rows(i, j) = random.normal() + 2 * labels[i];
        }
    }
    [[nodiscard]] double distance(Index i, Index j) const {
        return (rows.row(i) - rows.row(j)).norm();
    }
};

TEST_CASE("pruned reaches equal brute force") {
    for (const Index cols : {1, 2, 7, 150}) {
        const Sample sample(301, cols);
        std::vector<double> expected(3);
        Run run;
        const auto points = points_of(sample.rows, sample.weights);
        const Centroids centroids = find_centroids(points, sample.labels, run);
        for (Index i = 0; i < points.rows; ++i) {
            double farthest = 0;
            for (Index j = 0; j < points.rows; ++j) {
                if (sample.labels[i] != sample.labels[j] || sample.weights[j] == 0) continue;
                farthest = std::max(farthest, sample.distance(i, j));
            }
            const Label c = sample.labels[i];
            expected[c] += sample.weights[i] * farthest / centroids.totals[c];
        }
        const auto reaches = cluster_reaches(points, sample.labels, centroids, run);
        for (Index c = 0; c < 3; ++c) CHECK(check::near(reaches[c], expected[c]));
    }
}

TEST_CASE("Calinski-Harabasz from distances equals that from means") {
    const Sample sample(200, 5);
    const Pairwise distances(200, 200, [&](Index i, Index j) { return sample.distance(i, j); });
    Run run;
    CHECK(check::near(
        CalinskiHarabasz::score({distances, sample.labels, sample.weights}, run),
        CalinskiHarabasz::of_means(points_of(sample.rows, sample.weights), sample.labels, 2, run)));
}

TEST_CASE("Davies-Bouldin scores coinciding centres worst") {
    const std::vector<double> spreads{1, 2, 1};
    std::vector<double> centres{0, 6, 10};
    const auto separation = [&](Index a, Index b) { return std::abs(centres[a] - centres[b]); };
    CHECK(check::near(davies_bouldin(spreads, separation), (0.5 + 0.75 + 0.75) / 3));
    centres[2] = 6;
    CHECK(davies_bouldin(spreads, separation) == infinity);
}

}  // namespace index_test
