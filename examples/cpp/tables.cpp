#include <covey/covey.hpp>

#include <string>
#include <vector>

bool tables_are_grouped() {
    // Numbers, in which NaN is a hole, beside categories, in which -1 is.
    covey::Matrix<double> incomes(6, 1);
    incomes << 21e3, 23e3, std::nan(""), 88e3, 91e3, 95e3;
    covey::Matrix<std::int32_t> codes(6, 2);
    codes << 0, 0, 0, 0, 0, 0, 1, 1, 1, -1, 1, 1;
    const auto heom = covey::table_distance<covey::Heom>({.numbers = incomes, .codes = codes});
    const auto customers = covey::swarm_medoids(*heom, {.clusters = 2});

    // Items of any type, under a dissimilarity of your own.
    const std::vector<std::string> words{"cat", "cot", "cut", "dig", "dog", "dug"};
    const auto hamming = covey::pairwise(words, [](const std::string& a, const std::string& b) {
        double differences = 0;
        for (std::size_t i = 0; i < a.size(); ++i) differences += a[i] == b[i] ? 0 : 1;
        return differences;
    });
    const auto families = covey::swarm_medoids(*hamming, {.clusters = 2});

    const covey::Labels truth{0, 0, 0, 1, 1, 1};
    return covey::cluster_error(truth, customers.labels) == 0 &&
           covey::cluster_error(truth, families.labels) == 0;
}
