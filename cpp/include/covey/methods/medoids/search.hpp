// The search for a known k: swarms from several starts, each ended by the swap search.
#pragma once

#include <covey/methods/medoids/algorithms.hpp>
#include <covey/methods/medoids/refine.hpp>

namespace covey::medoids {

struct Algorithm {
    std::string_view name;
    void (*fly)(Swarm&);
};

inline std::vector<Algorithm> algorithms() {
    std::vector<Algorithm> all;
    for_each_listed<Swarms>([&]<class Item>(Item) {
        all.push_back({Item::type::name, [](Swarm& swarm) {
                           typename Item::type rules(swarm);
                           while (swarm.next_iteration()) rules.iterate();
                       }});
    });
    return all;
}

struct Plan {
    Algorithm algorithm;
    SwarmSettings swarm;
    /// 0 leaves their number to `run_starts`.
    Index starts;
    Index sample_size;
    bool polish;
};

struct Found {
    Indices medoids;
    double value = 0;
    std::vector<double> history = {};
};

inline Found fly_and_polish(const Problem& problem, const Plan& plan, Random& random, Run& run) {
    SwarmSettings settings = plan.swarm;
    settings.clusters = std::min(settings.clusters, problem.rows());
    Swarm swarm(problem, settings, random, run);
    plan.algorithm.fly(swarm);
    Found found{swarm.best().solution->medoids, swarm.best().value, swarm.history()};
    if (plan.polish) {
        Solution solution = *swarm.best().solution;
        polish(problem, solution, run);
        found.medoids = solution.medoids;
        found.history.push_back(found.value = settings.fitness.value(problem, solution, run));
    }
    return found;
}

/// Whether two sets of medoids put all but a hundredth of the weight in the same clusters.
inline bool agree(const Problem& problem, const Found& a, const Found& b, Run& run) {
    Labels first = Solution(problem, a.medoids, run).labels;
    Labels second = Solution(problem, b.medoids, run).labels;
    first.resize(problem.rows());
    second.resize(problem.rows());
    // Each medoid must have its counterpart too, or a small group could go unnoticed.
    Mask matched(b.medoids.size());
    for (const Index row : a.medoids) matched[second[row]] = 1;
    return std::ranges::min(matched) == 1 && cluster_error(first, second, problem.weights()) < 0.01;
}

/// The results of `start(random)`, which run in parallel. Unless the plan fixes their number, there
/// are two if those agree, and otherwise four.
inline std::vector<Found> run_starts(const Problem& problem, const Plan& plan, const Random& random,
                                     Run& run, FunctionRef<Found(Random&)> start) {
    const Index most = plan.starts > 0 ? plan.starts : 4;
    std::vector<Found> results;
    const auto extend_to = [&](Index count) {
        const Index first = std::ssize(results);
        results.resize(count);
        run.parallel_for(count - first, [&](Index task, int) {
            const Index s = first + task;
            if (s > 0 && run.stopped()) return;
            Random own = random.stream(s);
            results[s] = start(own);
            run.report(0.7 * static_cast<double>(s + 1) / static_cast<double>(most));
        });
        std::erase_if(results, [](const Found& found) { return found.medoids.empty(); });
    };
    extend_to(plan.starts > 0 ? plan.starts : 2);
    if (plan.starts == 0 && !run.stopped() && !agree(problem, results[0], results[1], run))
        extend_to(most);
    return results;
}

inline Found take_best(std::vector<Found>& results, const Fitness& fitness) {
    const auto better = [&](double a, double b) { return fitness.better(a, b); };
    const auto best = std::ranges::min_element(results, better, &Found::value);
    Found found = std::move(*best);
    results.erase(best);
    return found;
}

/// `hint` holds medoids that are worth polishing too, or none.
inline Found search_all_rows(const Problem& whole, const Plan& plan, const Indices& hint,
                             const Random& random, Run& run) {
    auto results = run_starts(whole, plan, random, run,
                              [&](Random& own) { return fly_and_polish(whole, plan, own, run); });
    if (plan.polish && !hint.empty()) {
        Solution solution(whole, hint, run);
        polish(whole, solution, run);
        results.push_back({solution.medoids, plan.swarm.fitness.value(whole, solution, run)});
    }
    return take_best(results, plan.swarm.fitness);
}

/// Each start has a sample of its own, and is judged on all rows.
inline Found search_samples(const Problem& whole, const Plan& plan, const Indices& hint,
                            Random random, Run& run) {
    const Fitness& fitness = plan.swarm.fitness;
    const auto judge = [&](const Indices& medoids) {
        const double value = fitness.value(whole, Solution(whole, medoids, run), run);
        return Found{medoids, value, {value}};
    };
    const Sampler sampler = rough_sampler(whole, plan.swarm.clusters, random, run);
    auto results = run_starts(whole, plan, random, run, [&](Random& own) {
        Problem part(whole.exact(), sampler.draw(plan.sample_size, own));
        part.store(run);
        return Found{part.sample().rows_at(fly_and_polish(part, plan, own, run).medoids)};
    });
    if (!hint.empty()) results.push_back({hint});
    // Out of time, every further pass over the rows would be overdue.
    if (run.stopped()) return hint.empty() ? results.front() : results.back();
    for (std::size_t s = 0; s < results.size(); ++s) {
        results[s] = judge(results[s].medoids);
        if (run.stopped()) results.resize(s + 1);
    }
    if (!plan.polish || run.stopped()) return take_best(results, fitness);

    // A sample's noise can hide which start is best, so the best quarter are refined.
    std::vector<Found> refined;
    const std::size_t count = (results.size() + 3) / 4;
    while (refined.size() < count && (refined.empty() || !run.stopped())) {
        Found found = take_best(results, fitness);
        Solution solution(whole, found.medoids, run);
        refine(whole, solution, found.history, random, run);
        refined.push_back({solution.medoids, found.history.back(), found.history});
        run.report(0.7 + 0.3 * static_cast<double>(refined.size()) / static_cast<double>(count));
    }
    return take_best(refined, fitness);
}

inline Found search(Problem& problem, Plan plan, Index clusters, const Indices& hint,
                    const Random& random, Run& run) {
    plan.swarm.clusters = clusters;
    if (plan.sample_size == 0) {
        plan.sample_size =
            std::max(problem.rows() <= most_stored_rows ? problem.rows() : 1024, 16 * clusters);
    }
    if (problem.rows() > plan.sample_size) return search_samples(problem, plan, hint, random, run);
    problem.store(run);
    return search_all_rows(problem, plan, hint, random, run);
}

}  // namespace covey::medoids
