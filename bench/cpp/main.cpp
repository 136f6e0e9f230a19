// covey-bench: the kernels against the machine's peak, then every method and index.
#include <covey/covey.hpp>

#include <iostream>

#include "report.hpp"

namespace covey::bench {
namespace {

/// What takes time quadratic in the rows is measured on the first so many.
constexpr Index pairwise_rows = 10000;

struct Workload {
    Matrix<double> rows;
    Matrix<double> head;
    Index clusters;
    Control control;
    double flops;
    double bandwidth;
};

double product(Index a, Index b) { return static_cast<double>(a) * static_cast<double>(b); }

/// A kernel's share of the peak is that of the limit it is closer to. Operations are counted as a
/// plain loop would do them, so pruning and 16-bit products can pass 1.
void measure_kernels(const Workload& work, const KMeansResult& fit, Report& report) {
    Run run(work.control);
    const auto kernel = [&](const std::string& name, double operations, double bytes,
                            FunctionRef<void()> action) {
        report.measure("kernel", name, action, [&](double seconds) {
            return Figures{{"gflops", operations / seconds / 1e9},
                           {"gb_per_second", bytes / seconds / 1e9},
                           {"share_of_peak",
                            std::max(operations / work.flops, bytes / work.bandwidth) / seconds}};
        });
    };
    const Points<double> points = points_of(work.rows);
    const Matrix<float> floats = work.rows.cast<float>();
    const double cells = product(points.rows, points.cols);
    for (const Index count : {work.clusters, Index{1024}}) {
        const Matrix<double> centers = work.rows.topRows(std::min(count, points.rows));
        const std::string name = "nearest of " + std::to_string(centers.rows()) + " centres, ";
        const double operations = 2 * cells * static_cast<double>(centers.rows());
        kernel(name + "float", operations, 4 * cells,
               [&] { nearest_centers(points_of(floats), centers, run); });
        kernel(name + "double", operations, 8 * cells,
               [&] { nearest_centers(points, centers, run); });
    }
    kernel("cluster means", 3 * cells, 8 * cells,
           [&] { cluster_means(points, fit.labels, fit.centers.rows(), run); });
    kernel("sum of squares", 3 * cells, 8 * cells,
           [&] { keep(sum_of_squares(points, fit.centers, fit.labels, run)); });

    const Index size = work.head.rows();
    const double pair_operations = 2 * product(size, size) * static_cast<double>(points.cols);
    const ensemble::KdTree tree(work.head.cast<float>(), run);
    kernel("nearest neighbours", pair_operations, 0, [&] {
        ensemble::nearest_neighbors(
            tree, static_cast<int>(std::min<Index>(ensemble::most_neighbors, size - 1)), run);
    });
    const auto heom = table_distance<Heom>({.numbers = work.head});
    // A double takes the room of two floats.
    kernel("HEOM distances", 2 * pair_operations, 0, [&] {
        run.for_blocks(size, 256, [&](Index begin, Index end, int) {
            for_each_tile(*heom, {begin, end}, {0, size}, [](const Tile&) {});
        });
    });
}

void measure_methods(const Workload& work, Report& report) {
    const Matrix<double>& rows = work.rows;
    const Control& control = work.control;
    const auto method = [&](const char* name, FunctionRef<Labels()> fit) {
        Labels labels;
        report.measure(
            "method", name, [&] { labels = fit(); },
            [&](double) {
                Run run(control);
                const Index count = std::ranges::max(labels) + 1;
                const Matrix<double> means = cluster_means(points_of(rows), labels, count, run);
                return Figures{
                    {"clusters", static_cast<double>(count)},
                    {"sum_of_squares", sum_of_squares(points_of(rows), means, labels, run)}};
            });
    };
    const Index k = work.clusters;
    method("auto_cluster", [&] { return auto_cluster(rows, {.control = control}).labels; });
    method("kmeans", [&] { return kmeans(rows, {.clusters = k, .control = control}).labels; });
    method("tabu_kmeans",
           [&] { return tabu_kmeans(rows, {.clusters = k, .control = control}).labels; });
    method("symbiotic_kmeans", [&] { return symbiotic_kmeans(rows, {.control = control}).labels; });
    method("ensemble_kmeans", [&] { return ensemble_kmeans(rows, {.control = control}).labels; });
    method("swarm_medoids",
           [&] { return swarm_medoids(rows, {.clusters = k, .control = control}).labels; });
}

void measure_indices(const Workload& work, const Labels& labels, Report& report) {
    const auto index = [&](const char* name, Index rows, FunctionRef<double()> score) {
        double value = 0;
        report.measure(
            "index", name, [&] { value = score(); },
            [&](double) { return Figures{{"rows", static_cast<double>(rows)}, {"value", value}}; });
    };
    const ScoreOptions options{.control = work.control};
    const Index all = work.rows.rows();
    const Index few = work.head.rows();
    const Labels head_labels = kmeans(work.head, {.clusters = std::min(work.clusters, few)}).labels;
    index("davies_bouldin", all, [&] { return davies_bouldin_score(work.rows, labels, options); });
    index("calinski_harabasz", all,
          [&] { return calinski_harabasz_score(work.rows, labels, options); });
    index("silhouette", few, [&] { return silhouette_score(work.head, head_labels, options); });
    index("dunn", few, [&] { return dunn_score(work.head, head_labels, options); });
    index("cs", few, [&] { return cs_score(work.head, head_labels, options); });
    const Labels other = kmeans(work.rows, {.clusters = work.clusters, .seed = 1}).labels;
    index("adjusted_rand", all, [&] { return adjusted_rand_score(labels, other); });
    index("normalized_mutual_info", all,
          [&] { return normalized_mutual_info_score(labels, other); });
    index("f_measure", all, [&] { return f_measure(labels, other); });
    index("cluster_error", all, [&] { return cluster_error(labels, other); });
}

void measure_all(const Settings& settings) {
    const Control control{.threads = settings.threads};
    Run run(control);
    Matrix<double> rows =
        settings.file.empty() ? generate_rows(settings) : read_rows(settings.file);
    require(settings.clusters >= 2 && settings.clusters < rows.rows(),
            "--clusters must be at least 2, and less than the rows");
    const KMeansResult fit = kmeans(rows, {.clusters = settings.clusters, .control = control});
    Matrix<double> head = rows.topRows(std::min(pairwise_rows, rows.rows()));
    const Workload work{std::move(rows), std::move(head), settings.clusters,
                        control,         peak_flops(run), peak_bandwidth(run)};
    Report report(settings, {{"rows", static_cast<double>(work.rows.rows())},
                             {"cols", static_cast<double>(work.rows.cols())},
                             {"threads", static_cast<double>(run.threads())},
                             {"vector_bits", 8 * simd::bytes},
                             {"peak_gflops", work.flops / 1e9},
                             {"peak_gb_per_second", work.bandwidth / 1e9}});
    measure_kernels(work, fit, report);
    measure_methods(work, report);
    measure_indices(work, fit.labels, report);
    report.finish();
}

}  // namespace
}  // namespace covey::bench

int main(int argc, char** argv) try {
    const auto settings = covey::bench::parse({argv, static_cast<std::size_t>(argc)});
    if (settings.help) {
        std::cout << covey::bench::usage;
    } else {
        covey::bench::measure_all(settings);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "covey-bench: " << error.what() << '\n';
    return 1;
}
