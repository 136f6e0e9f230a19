// The weighted rows that a search clusters.
#pragma once

#include <covey/methods/medoids/strips.hpp>
#include <covey/support/random.hpp>

namespace covey::medoids {

/// The distances of up to this many rows are stored, in 38 MB.
inline constexpr Index most_stored_rows = 3072;

/// Some rows of a table, with the weights that they stand for.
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

/// A sample as a table of its own. Its rows must be in order, and their weights positive.
class Problem {
public:
    Problem(const Dissimilarity& whole, Sample sample)
        : sample_(std::move(sample)),
          part_(rows() < whole.rows() ? whole.select(sample_.rows, sample_.rows) : nullptr),
          exact_(part_ ? *part_ : whole),
          strips_(exact_, reach_of_first_row(exact_)),
          heaviest_(std::ranges::max(sample_.weights)),
          votes_(strips_.count() * Strips::width),
          totals_(rows()) {
        std::ranges::transform(sample_.weights, votes_.begin(),
                               [&](double w) { return vote_of(w); });
        std::partial_sum(sample_.weights.begin(), sample_.weights.end(), totals_.begin());
    }

    /// Computes all distances ahead, if they are few enough.
    void store(Run& run) {
        if (rows() > most_stored_rows || strips_.stored()) return;
        strips_.store(true, run);
        const auto entry = [this](Index i, Index j) { return strips_.at(i, j) * strips_.unit(); };
        stored_ = std::make_unique<Pairwise<decltype(entry)>>(rows(), rows(), entry, 4);
    }

    [[nodiscard]] Index rows() const { return sample_.size(); }
    [[nodiscard]] const Sample& sample() const { return sample_; }
    [[nodiscard]] Weights weights() const { return sample_.weights; }
    [[nodiscard]] double total_weight() const { return totals_.back(); }
    [[nodiscard]] const Dissimilarity& exact() const { return exact_; }
    /// The distances from where they are cheapest, perhaps rounded to floats.
    [[nodiscard]] const Dissimilarity& distances() const { return stored_ ? *stored_ : exact_; }
    [[nodiscard]] const Strips& strips() const { return strips_; }

    /// Weights as floats of at most 1, filled up with zeros to whole strips.
    [[nodiscard]] const std::vector<float>& votes() const { return votes_; }
    [[nodiscard]] float vote_of(double weight) const {
        return static_cast<float>(std::max(weight / heaviest_, 1e-20));
    }
    /// Turns a sum of votes times entries of the strips into one of weights times distances.
    [[nodiscard]] double unscaled(double sum) const { return sum * strips_.unit() * heaviest_; }

    /// `count` distinct rows, drawn in proportion to their weights.
    Indices draw(Index count, Random& random) const {
        Mask taken(rows());
        Indices drawn;
        while (std::ssize(drawn) < count) {
            Index row = random.draw(totals_);
            // A few heavy rows would otherwise be drawn for ever.
            while (taken[row] != 0) row = random.below(rows());
            taken[row] = 1;
            drawn.push_back(row);
        }
        return drawn;
    }

private:
    static double reach_of_first_row(const Dissimilarity& distances) {
        double reach = 0;
        for_each_tile(distances, {0, 1}, {0, distances.cols()}, [&](const Tile& tile) {
            reach = std::max(reach, tile.values(0).maxCoeff());
        });
        return std::isnormal(reach) ? reach : 1;
    }

    Sample sample_;
    Dissimilarity::Owner part_;
    const Dissimilarity& exact_;
    Strips strips_;
    Dissimilarity::Owner stored_;
    double heaviest_;
    std::vector<float> votes_;
    std::vector<double> totals_;
};

}  // namespace covey::medoids
