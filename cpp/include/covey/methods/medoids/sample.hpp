// Weighted samples that stand for a large table.
#pragma once

#include <covey/distance/pairwise.hpp>
#include <covey/methods/medoids/solution.hpp>

namespace covey::medoids {

struct Sample {
    Indices rows;
    std::vector<double> weights;

    [[nodiscard]] Index size() const { return std::ssize(rows); }

    void add(Index row, double weight) {
        rows.push_back(row);
        weights.push_back(weight);
    }

    /// Turns places in the sample into rows of the table.
    [[nodiscard]] Indices rows_at(Indices places) const {
        for (Index& place : places) place = rows[place];
        return places;
    }
};

/// Half of a sample goes by weight and half by share of the deviation from some solution, so that
/// a small group far from its medoids is not missed.
class Sampler {
public:
    Sampler(const Problem& problem, const Solution& solution)
        : weights_(problem.weights), totals_(problem.rows()) {
        const double mean =
            deviation(problem, solution) / std::reduce(weights_.begin(), weights_.end());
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
    const Indices medoids = random_medoids(problem, std::min(clusters, most_medoids), random);
    return {problem, solution_of(problem, medoids, run)};
}

/// Whether a matrix is small enough to store, and read faster than it is computed or gathered.
inline bool worth_storing(Index rows, Index cost) {
    constexpr Index most_rows = 3000;
    constexpr Index rows_in_cache = 512;
    constexpr Index cost_of_reading = 12;
    return rows <= (cost > cost_of_reading || cost == 1 ? most_rows : rows_in_cache);
}

/// A square dissimilarity, computed once if that is worth it.
class Stored {
public:
    Stored(const Dissimilarity& distances, bool wanted, Run& run) : source_(distances) {
        const Index rows = distances.rows();
        if (!wanted || !worth_storing(rows, distances.cost())) return;
        entries_.resize(rows, rows);
        run.for_blocks(
            rows, rows_per_task(rows * distances.cost()) / 2, [&](Index begin, Index end, int) {
                for_each_tile(distances, {begin, end}, {begin, rows}, [&](const Tile& tile) {
                    for (Index r = 0; r < tile.rows; ++r) {
                        std::copy_n(tile.row(r), tile.cols,
                                    &entries_(tile.first_row + r, tile.first_col));
                    }
                    for (Index j = std::max<Index>(0, end - tile.first_col); j < tile.cols; ++j) {
                        double* mirrored = &entries_(tile.first_col + j, tile.first_row);
                        for (Index r = 0; r < tile.rows; ++r) mirrored[r] = tile.row(r)[j];
                    }
                });
            });
        stored_ = precomputed(entries_.data(), rows, rows);
    }

    [[nodiscard]] const Dissimilarity& distances() const { return stored_ ? *stored_ : source_; }

private:
    const Dissimilarity& source_;
    Matrix<double> entries_;
    Dissimilarity::Owner stored_;
};

/// A sample as a problem of its own.
class Subproblem {
public:
    Subproblem(const Dissimilarity& whole, Sample sample, Run& run)
        : sample_(std::move(sample)),
          selected_(whole.select(sample_.rows, sample_.rows)),
          stored_(*selected_, true, run) {}

    [[nodiscard]] const Sample& sample() const { return sample_; }
    [[nodiscard]] Problem problem() const { return {stored_.distances(), sample_.weights}; }

private:
    Sample sample_;
    Dissimilarity::Owner selected_;
    Stored stored_;
};

}  // namespace covey::medoids
