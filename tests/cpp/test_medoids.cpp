#include <covey/index/adjusted_rand.hpp>
#include <covey/methods/swarm_medoids.hpp>

#include <string>

#include "check.hpp"

namespace medoids_test {

using namespace covey;

/// Three numbers and nine categories, with holes and many ties.
struct Mixed {
    Matrix<double> numbers;
    Matrix<std::int32_t> codes;

    explicit Mixed(Index rows) : numbers(rows, 3), codes(rows, 9) {
        Random random(1);
        for (double& x : numbers.reshaped()) {
            x = random.chance(0.1) ? std::nan("") : static_cast<double>(random.below(5));
        }
        for (auto& code : codes.reshaped()) code = static_cast<std::int32_t>(random.below(4)) - 1;
    }

    [[nodiscard]] Table table() const { return {numbers, codes}; }

    /// The sum of the known gaps to a power, and how many are known.
    [[nodiscard]] std::pair<double, double> gaps(Index a, Index b, int power) const {
        double sum = 0;
        double known = 0;
        for (Index j = 0; j < numbers.cols(); ++j) {
            const double gap = std::abs(numbers(a, j) - numbers(b, j)) / 4;
            sum += std::isnan(gap) ? 0 : std::pow(gap, power);
            known += std::isnan(gap) ? 0 : 1;
        }
        for (Index j = 0; j < codes.cols(); ++j) {
            if (codes(a, j) < 0 || codes(b, j) < 0) continue;
            sum += codes(a, j) != codes(b, j) ? 1 : 0;
            known += 1;
        }
        return {sum, known};
    }
};

TEST_CASE("HEOM and Gower equal their formulas, also after a selection") {
    const Mixed mixed(45);
    const Indices rows{44, 3, 3, 17, 20};
    const auto heom = table_distance<Heom>(mixed.table())->select(rows, {});
    const auto gower = table_distance<Gower>(mixed.table())->select({}, rows);
    for (Index r = 0; r < std::ssize(rows); ++r) {
        for (Index i = 0; i < 45; ++i) {
            const auto [squares, known] = mixed.gaps(rows[r], i, 2);
            CHECK(check::near(heom->at(r, i), std::sqrt(squares + 12 - known)));
            CHECK(check::near(gower->at(i, r), mixed.gaps(rows[r], i, 1).first / known));
        }
    }
}

TEST_CASE("replacing a medoid equals assigning afresh, with distances stored or not") {
    const auto distances = table_distance<Heom>(Mixed(300).table());
    medoids::Problem problem(*distances, {index_range(0, 300), std::vector<double>(300, 1)});
    Random random(2);
    Run run;
    for (const bool stored : {false, true}) {
        if (stored) problem.store(run);
        const Indices rows = random.distinct(80, 300);
        medoids::Solution solution(problem, {rows.begin(), rows.begin() + 40}, run);
        for (const Index row : IndexSpan(rows).subspan(40)) {
            solution.replace(problem, static_cast<Label>(random.below(40)), row, run);
            const medoids::Solution fresh(problem, solution.medoids, run);
            for (Index i = 0; i < 300; ++i) {
                CHECK(solution.near[i] == fresh.near[i] && solution.second[i] == fresh.second[i]);
                CHECK(solution.labels[i] == fresh.labels[i] || fresh.near[i] == fresh.second[i]);
            }
        }
    }
}

TEST_CASE("rough distances keep four digits, also beside an offset, copies and tight groups") {
    Random random(3);
    for (const double gap : {0.0, 1e6, 1e40}) {
        Matrix<double> rows(75, 90);
        for (double& x : rows.reshaped()) x = 1e8 + random.normal();
        rows.bottomRows(5).array() += gap;
        rows.row(7) = rows.row(50);
        Run run;
        const auto exact = table_distance<Euclidean>({.numbers = rows});
        Matrix<double> rough(75, 75);
        write_matrix(*exact->rough(run), rough.data(), run);
        for (Index i = 0; i < 75; ++i) {
            for (Index j = 0; j < 75; ++j)
                CHECK(std::abs(rough(i, j) - exact->at(i, j)) <= 1e-4 * exact->at(i, j));
        }
    }
}

TEST_CASE("a user's own type and dissimilarity") {
    const std::vector<std::string> words{"aaaa", "aaab", "abaa", "xyzz", "zzzz", "xzzz"};
    const auto hamming = [](const std::string& a, const std::string& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(),
                                  std::not_equal_to());
    };
    const SwarmResult result = swarm_medoids(*pairwise(words, hamming));
    CHECK(adjusted_rand_score(result.labels, Labels{0, 0, 0, 1, 1, 1}) == 1);
    CHECK(result.medoids[result.labels[3]] == 5);
    CHECK(result.deviation == 4);
}

TEST_CASE("threads change no medoid") {
    const auto distances = table_distance<Heom>(Mixed(900).table());
    SwarmOptions options{.clusters = 4, .sample_size = 100, .control = {.threads = 1}};
    const SwarmResult alone = swarm_medoids(*distances, options);
    options.control.threads = 3;
    CHECK(swarm_medoids(*distances, options).medoids == alone.medoids);
}

TEST_CASE("bad medoid arguments throw") {
    const Mixed mixed(5);
    CHECK_THROWS_AS(swarm_medoids(mixed.numbers, {.clusters = 6}), std::invalid_argument);
    CHECK_THROWS_AS(swarm_medoids(mixed.numbers, {.algorithm = "ant"}), std::invalid_argument);
    CHECK_THROWS_AS(table_distance<Euclidean>(mixed.table()), std::invalid_argument);
    const Pairwise broken(5, 5, [](Index, Index) { return std::nan(""); });
    CHECK_THROWS_AS(swarm_medoids(broken, {.clusters = 2}), std::invalid_argument);
    CHECK_THROWS_AS(swarm_medoids(broken), std::invalid_argument);
}

}  // namespace medoids_test
