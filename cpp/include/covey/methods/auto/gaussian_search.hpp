// Mixtures for several numbers of clusters, each from the better of two starts.
#pragma once

#include <covey/methods/auto/candidate.hpp>
#include <covey/methods/symbiotic/ladder.hpp>

namespace covey::automatic {

/// Every number of clusters up to this may be tried with Gaussians, however k-means fares there.
inline constexpr Index coarse_clusters = 12;

/// The k-means labels for each number of clusters from `least` to `most` that the rows allow.
inline std::map<Index, Labels> partitions(const Points<double>& points, Index top, Index most,
                                          Index least, Random& random, Run& run) {
    const PreparedPoints prepared(points, run);
    Assigner<double> assigner(prepared, run);
    std::map<Index, Labels> found;
    for (Partition& rung :
         symbiotic::descend_ladder(assigner, std::min(top, points.rows), most, least, random)) {
        if (rung.clusters() > most) continue;
        Candidate round = round_candidate(result_of(assigner, std::move(rung), 0, false));
        found[round.clusters] = std::move(round.labels);
    }
    return found;
}

/// Whether more than one row in twenty is grouped otherwise.
inline bool differ(const Labels& first, const Labels& second) {
    Matrix<Index> shared =
        Matrix<Index>::Zero(std::ranges::max(first) + 1, std::ranges::max(second) + 1);
    for (std::size_t i = 0; i < first.size(); ++i) ++shared(first[i], second[i]);
    const Index alike =
        std::min(shared.rowwise().maxCoeff().sum(), shared.colwise().maxCoeff().sum());
    return 20 * alike < 19 * std::ssize(first);
}

/// k-means is misled by columns that vary together within the groups, or are mere noise. Many small
/// clusters show what varies within, and k-means does better once that is scaled away. So there are
/// two starts: in the columns as they are, and whitened.
class GaussianSearch {
public:
    /// It prepares starts for `least` to `most` clusters, on a part of a large sample.
    GaussianSearch(const Sample& sample, Index least, Index most, Random random, Run& run)
        : sample_(sample),
          trial_(sample.part(std::max(evidence_rows, 60 * most), random).first),
          least_(least),
          most_(most),
          run_(run) {
        const Index fine =
            std::max(most, std::min(std::max<Index>(16, most + most / 3), trial_.rows() / 5));
        const Index top = std::max(fine, std::min(2 * fine, trial_.rows() / 5));
        plain_ = partitions(trial_.all_columns(), top, fine, least, random, run);
        if (trial_.coordinates.cols() < 2 || run.stopped()) return;
        Mixture shared(trial_, plain_.rbegin()->second, plain_.rbegin()->first, true);
        shared.fit(Mixture::rough, run);
        if (!std::isfinite(shared.likelihood)) return;
        const Matrix<double> rows = project(trial_.coordinates, shared.pooled_whitener(), run);
        whitened_ = partitions(points_of(rows, trial_.weights), top, most, least, random, run);
    }

    /// Candidates with ever more clusters, for as long as those pay for their means by the Bayesian
    /// information criterion.
    [[nodiscard]] std::vector<Candidate> candidates() const {
        const auto rows = static_cast<double>(trial_.rows());
        const auto means =
            static_cast<double>(1 + trial_.coordinates.cols() + trial_.levels.cols());
        const double price = means * std::log(rows) / (2 * rows);
        std::vector<Candidate> found;
        double best = -infinity;
        Index missed = 0;
        for (Index first = least_; first <= most_ && missed < 2 && !run_.stopped(); first += 2) {
            std::array<std::optional<Candidate>, 2> pair;
            run_.parallel_for(std::min<Index>(2, most_ + 1 - first),
                              [&](Index c, int) { pair[c] = candidate(first + c); });
            for (std::optional<Candidate>& next : pair) {
                ++missed;
                if (!next) continue;
                const double net = next->likelihood - price * static_cast<double>(next->clusters);
                if (net <= best) continue;
                best = net;
                missed = 0;
                found.push_back(std::move(*next));
            }
        }
        return found;
    }

private:
    /// Its likelihood is that of the trial rows.
    [[nodiscard]] std::optional<Candidate> candidate(Index clusters) const {
        if (!plain_.contains(clusters)) return {};
        const auto begin = [&](const Labels& labels) {
            Mixture mixture(trial_, labels, clusters);
            mixture.fit(Mixture::rough, run_);
            return mixture;
        };
        Mixture mixture = begin(plain_.at(clusters));
        bool whitened = false;
        if (whitened_.contains(clusters) && differ(plain_.at(clusters), whitened_.at(clusters))) {
            Mixture other = begin(whitened_.at(clusters));
            whitened = other.likelihood > mixture.likelihood + Mixture::settled;
            if (whitened) mixture = std::move(other);
        }
        mixture.fit(Mixture::settled, run_);
        std::optional<Candidate> found = gaussian_candidate(sample_, mixture, run_);
        if (found) found->whitened_start = whitened;
        return found;
    }

    const Sample& sample_;
    Sample trial_;
    Index least_;
    Index most_;
    Run& run_;
    std::map<Index, Labels> plain_;
    std::map<Index, Labels> whitened_;
};

}  // namespace covey::automatic
