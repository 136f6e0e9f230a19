// Weighted samples that stand for a large table.
#pragma once

#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

/// Half of a sample goes by weight and half by share of the deviation from some solution, so that
/// a small group far from its medoids is not missed.
class Sampler {
public:
    Sampler(const Problem& problem, const Solution& solution)
        : weights_(problem.weights()), totals_(problem.rows()) {
        const double mean = problem.unscaled(solution.deviation(problem)) /
                            problem.strips().unit() / problem.total_weight();
        double total = 0;
        for (Index i = 0; i < problem.rows(); ++i) {
            totals_[i] = total += weights_[i] * (mean > 0 ? mean + solution.near[i] : 1);
        }
    }

    /// At most `size` distinct rows, in order; all rows if there are no more.
    Sample draw(Index size, Random& random) const {
        if (size >= std::ssize(totals_)) {
            return {index_range(0, std::ssize(totals_)), {weights_.begin(), weights_.end()}};
        }
        Sample sample;
        const double stratum = totals_.back() / static_cast<double>(size);
        Index row = 0;
        for (Index s = 0; s < size; ++s) {
            row = first_above((static_cast<double>(s) + random.uniform()) * stratum, row);
            const double mass = totals_[row] - (row > 0 ? totals_[row - 1] : 0);
            if (mass == 0) continue;
            if (sample.rows.empty() || sample.rows.back() != row) sample.add(row, 0);
            sample.weights.back() += weights_[row] * stratum / mass;
        }
        return sample;
    }

private:
    [[nodiscard]] Index first_above(double target, Index from) const {
        const Index last = std::ssize(totals_) - 1;
        Index reach = 1;
        while (from + reach < last && totals_[from + reach] <= target) reach *= 2;
        const auto begin = totals_.begin();
        return std::upper_bound(begin + from, begin + std::min(last, from + reach), target) - begin;
    }

    Weights weights_;
    std::vector<double> totals_;
};

/// A sampler for the time before there is any solution.
inline Sampler rough_sampler(const Problem& problem, Index clusters, Random& random, Run& run) {
    constexpr Index most_medoids = 16;
    return {problem,
            Solution(problem, problem.draw(std::min(clusters, most_medoids), random), run)};
}

}  // namespace covey::medoids
