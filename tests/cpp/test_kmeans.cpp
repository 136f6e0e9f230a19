#include <covey/methods/auto_cluster.hpp>

#include <algorithm>
#include <stdexcept>

#include "check.hpp"

namespace {

/// Unit Gaussians whose centres are `gap` apart along the diagonal.
template <class T>
covey::Matrix<T> diagonal_blobs(covey::Index rows, covey::Index cols, covey::Index groups,
                                double gap) {
    covey::Random random(rows + cols);
    covey::Matrix<T> points(rows, cols);
    for (covey::Index i = 0; i < rows; ++i) {
        for (T& value : points.row(i))
            value = static_cast<T>(random.normal() + gap * static_cast<double>(i % groups));
    }
    return points;
}

template <class T>
bool rows_have_their_nearest(const covey::Matrix<T>& points, const covey::Matrix<double>& centers,
                             const covey::Labels& labels) {
    for (covey::Index i = 0; i < points.rows(); ++i) {
        const Eigen::VectorXd squares =
            (centers.rowwise() - points.row(i).template cast<double>()).rowwise().squaredNorm();
        if (!check::near(squares[labels[i]], squares.minCoeff(), 1e-12)) return false;
    }
    return true;
}

}  // namespace

TEST_CASE("a transposed square has its lanes exchanged") {
    covey::simd::Square square;
    for (int r = 0; r < covey::tile_lanes; ++r) {
        for (int c = 0; c < covey::tile_lanes; ++c) square[r][c] = static_cast<float>(100 * r + c);
    }
    covey::simd::transpose(square);
    for (int r = 0; r < covey::tile_lanes; ++r) {
        for (int c = 0; c < covey::tile_lanes; ++c)
            CHECK(square[r][c] == static_cast<float>(100 * c + r));
    }
}

TEST_CASE("a weighted quantile is that of the repeated values") {
    covey::Random random(1);
    for (int round = 0; round < 200; ++round) {
        std::vector<covey::WeightedValue> items(1 + random.below(12));
        std::vector<double> repeated;
        for (covey::WeightedValue& item : items) {
            const covey::Index copies = 1 + random.below(3);
            item = {static_cast<double>(random.below(6)), static_cast<double>(copies)};
            repeated.insert(repeated.end(), copies, item.value);
        }
        std::ranges::sort(repeated);
        const double median =
            (repeated[(repeated.size() - 1) / 2] + repeated[repeated.size() / 2]) / 2;
        CHECK(covey::weighted_quantile(items, 0.5) == median);
    }
}

TEST_CASE("k-means leaves each row with its nearest centre at every width") {
    for (const covey::Index cols : {1, 3, 8, 11, 12, 16, 17, 31, 70}) {
        const auto points = diagonal_blobs<float>(333, cols, 4, 0.5);
        const auto result = covey::kmeans(points, {.clusters = 19, .max_iterations = 6});
        CHECK(rows_have_their_nearest(points, result.centers, result.labels));
        covey::Run run;
        CHECK(covey::nearest_centers(covey::points_of(points), result.centers, run) ==
              result.labels);
    }
}

TEST_CASE("the bounds survive centres that jump about") {
    for (const covey::Index cols : {2, 20}) {
        const auto points = diagonal_blobs<double>(500, cols, 10, 2);
        covey::Run run;
        covey::Random random(0);
        const covey::PreparedPoints prepared(covey::points_of(points), run);
        covey::Assigner<double> assigner(prepared, run);
        covey::Partition state = assigner.start(points.topRows(15));
        for (int step = 0; step < 30; ++step) {
            covey::Matrix<double> next = state.centers;
            next.row(random.below(15)) = points.row(random.below(500));
            if (step % 2 == 1) state.sums.write_means(next);
            assigner.move_centers(state, next);
            CHECK(rows_have_their_nearest(points, state.centers, state.labels));
        }
    }
}

TEST_CASE("a summary keeps the total weight and a tiny far group") {
    auto points = diagonal_blobs<double>(20000, 2, 1, 0);
    points.topRows(5).array() += 100;
    covey::Run run;
    covey::Random random(0);
    const covey::Summary summary = covey::summarize(covey::points_of(points), 1000, random, run);
    CHECK(summary.source.size() < 1200 && summary.source[4] == 4);
    CHECK(check::near(summary.points().total_weight(), 20000, 0.1));
}

TEST_CASE("the searches give one result on 1 and 3 threads") {
    const auto points = diagonal_blobs<double>(5000, 2, 4, 6);
    const auto results = [&](int threads) {
        const covey::Control control{.threads = threads};
        return std::vector{
            covey::kmeans(points, {.clusters = 9, .starts = 3, .control = control}).labels,
            covey::tabu_kmeans(points, {.clusters = 9, .iterations = 4, .control = control}).labels,
            covey::symbiotic_kmeans(points, {.control = control}).labels};
    };
    CHECK(results(1) == results(3));
}

TEST_CASE("the published presets run on the same entry points") {
    const auto points = diagonal_blobs<double>(60, 2, 2, 9);
    auto symbiotic = covey::SymbioticOptions::paper();
    symbiotic.iterations = 5;
    auto tabu = covey::TabuOptions::paper(2);
    tabu.iterations = 10;
    CHECK(covey::symbiotic_kmeans(points, symbiotic).objective < 0.5);
    CHECK(check::near(covey::tabu_kmeans(points, tabu).inertia,
                      covey::kmeans(points, {.clusters = 2}).inertia));
}

TEST_CASE("automatic clustering finds k and places rows as it labelled them") {
    for (const covey::Index cols : {2, 40}) {
        const auto points = diagonal_blobs<double>(300, cols, 3, 8);
        const covey::AutoResult result = covey::auto_cluster(points);
        CHECK(result.clusters == 3);
        CHECK(covey::place_rows(points, result.model).labels == result.labels);
    }
}

TEST_CASE("bad arguments to the centre-based methods throw") {
    auto points = diagonal_blobs<double>(10, 2, 1, 0);
    const std::vector<double> too_few(3, 1);
    CHECK_THROWS_AS(covey::kmeans(points, {.clusters = 11}), std::invalid_argument);
    CHECK_THROWS_AS(covey::tabu_kmeans(points, {.weights = too_few}), std::invalid_argument);
    CHECK_THROWS_AS(covey::symbiotic_kmeans(points, {.organisms = 2}), std::invalid_argument);
    points(3, 1) = covey::infinity;
    CHECK_THROWS_AS(covey::auto_cluster(points), std::invalid_argument);
}

TEST_CASE("a weighted quantile is that of the sorted items") {
    covey::Random random(0);
    for (const covey::Index size : {1, 2, 999, 1000, 20001}) {
        for (const double levels : {3.0, 1e9}) {
            std::vector<covey::WeightedValue> items(size);
            for (auto& item : items)
                item = {std::floor(levels * random.uniform()), std::exp(2 * random.normal())};
            auto sorted = items;
            std::ranges::sort(sorted, {}, &covey::WeightedValue::value);
            double total = 0;
            for (auto& item : sorted) item.weight = total += item.weight;
            for (const double share : {0.1, 0.5, 0.9}) {
                const auto expected = std::ranges::lower_bound(sorted, share * total, {},
                                                               &covey::WeightedValue::weight);
                CHECK(covey::weighted_quantile(items, share) == expected->value);
            }
        }
    }
}
