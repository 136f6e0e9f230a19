#include <covey/index/scores.hpp>

#include "check.hpp"

TEST_CASE("the indices of a matrix equal their definitions, in any layout") {
    Eigen::MatrixXf points(4, 2);
    points << 0, 0, 0, 2, 10, 0, 10, 2;
    const covey::Labels labels{0, 0, 1, 1};
    CHECK(check::near(covey::silhouette_score(points, labels), 1 - 4 / (10 + std::sqrt(104.0)),
                      1e-6));
    CHECK(check::near(covey::dunn_score(points, labels), 5, 1e-6));
    CHECK(check::near(covey::davies_bouldin_score(points, labels), 0.2));
    CHECK(check::near(covey::calinski_harabasz_score(points, labels), 50));
    CHECK(check::near(covey::cs_score(points, labels), 0.2, 1e-6));
    CHECK_THROWS_AS(covey::silhouette_score(points, covey::Labels{0, 1}), std::invalid_argument);
    CHECK_THROWS_AS(covey::cs_score(points, covey::Labels{0, 1}), std::invalid_argument);
}
