#include <covey/covey.hpp>

#include <future>
#include <iostream>

bool tables_are_grouped();  // in tables.cpp

int main() try {
    covey::Matrix<double> points(600, 2);  // any Eigen matrix or Map, float or double
    covey::Labels truth(600);
    covey::Random random(1);
    for (int i = 0; i < 600; ++i) {
        truth[i] = i % 3;
        points.row(i) << 10 * truth[i] + random.normal(), random.normal();
    }

    const auto found = covey::auto_cluster(points);  // picks the method and k
    std::cout << found.clusters << " clusters, silhouette "
              << covey::silhouette_score(points, found.labels) << '\n';

    // Calls share no state, so they may run at the same time.
    auto shapes = std::async(std::launch::async, [&] { return covey::ensemble_kmeans(points); });
    bool right = tables_are_grouped();
    for (const covey::Labels& labels : {
             covey::kmeans(points, {.clusters = 3, .starts = 4}).labels,
             covey::tabu_kmeans(points, {.clusters = 3, .seed = 7}).labels,
             covey::symbiotic_kmeans(points).labels,
             found.labels,
             shapes.get().labels,
         }) {
        right = right && covey::adjusted_rand_score(truth, labels) > 0.99;
    }
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
