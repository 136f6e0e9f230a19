// The published phases of SOS, SOSK-means and ISOSK-means.
#pragma once

#include <covey/methods/symbiotic/ecosystem.hpp>
#include <covey/methods/symbiotic/fitness.hpp>

namespace covey::symbiotic {

/// One row for each possible cluster: its centre, then its activation in [0, 1] (Eq. 19).
struct VectorOrganism {
    Matrix<double> genes;
    double fitness = infinity;
    Index clusters = 0;
};

class VectorMoves {
public:
    using Population = Ecosystem<VectorOrganism>;

    VectorMoves(const Points<double>& points, const SymbioticOptions& options, Index max_clusters,
                Run& run)
        : options_(options),
          improved_(options.variant == SymbioticVariant::isosk),
          run_(run),
          prepared_(points, run),
          labeller_(prepared_, run),
          fitness_(points, options.index, run),
          random_(options.seed),
          low_(Eigen::RowVectorXd::Zero(points.cols + 1)),
          high_(Eigen::RowVectorXd::Ones(points.cols + 1)) {
        low_.head(points.cols) = points.matrix().colwise().minCoeff();
        high_.head(points.cols) = points.matrix().colwise().maxCoeff();
        candidate_.genes.resize(max_clusters, points.cols + 1);
    }

    Population populate() {
        Population ecosystem;
        do {
            ecosystem.add(candidate([&](Index, Index c) { return random_gene(c); }));
        } while (ecosystem.size() < options_.organisms && !run_.stopped());
        return ecosystem;
    }

    /// Eq. 7-10; improved, Eq. 20-27: a pair or a triple moves from its mean towards the best.
    void mutualism(Population& ecosystem, Index i) {
        std::array<Index, 3> trio{i, ecosystem.partner(random_, i), 0};
        trio[2] = ecosystem.partner(random_, i, trio[1]);
        const auto group = std::span(trio).first(improved_ && random_.chance(0.5) ? 3 : 2);
        mutual_.setZero(candidate_.genes.rows(), candidate_.genes.cols());
        for (const Index g : group)
            mutual_ += ecosystem[g].genes / static_cast<double>(group.size());
        for (const Index g : group) {
            const double benefit = benefit_factor(ecosystem, g);
            ecosystem.offer(
                candidate([&](Index j, Index c) {
                    const double weight = improved_ ? random_weight() : random_.uniform();
                    return ecosystem[g].genes(j, c) +
                           weight * (ecosystem.best.genes(j, c) - benefit * mutual_(j, c));
                }),
                g);
        }
    }

    /// Eq. 11-13: organism i gains from the way in which another differs from the best.
    void commensalism(Population& ecosystem, Index i) {
        const Matrix<double>& other = ecosystem[ecosystem.partner(random_, i)].genes;
        ecosystem.offer(candidate([&](Index j, Index c) {
                            const double weight =
                                improved_ ? random_weight() : random_.uniform(-1, 1);
                            return ecosystem[i].genes(j, c) +
                                   weight * (ecosystem.best.genes(j, c) - other(j, c));
                        }),
                        i);
    }

    /// Eq. 14: a partly redrawn copy of organism i tries to displace another.
    void parasitism(Population& ecosystem, Index i) {
        const Index host = ecosystem.partner(random_, i);
        ecosystem.offer(candidate([&](Index j, Index c) {
                            return random_.chance(0.5) ? random_gene(c) : ecosystem[i].genes(j, c);
                        }),
                        host);
    }

    /// k-means from the best organism's centres (Eq. 28-32 when improved), kept if it is fitter.
    void refine_best(Population& ecosystem) {
        if (options_.variant == SymbioticVariant::sos) return;
        Assigner<double> assigner(prepared_, run_);
        Partition state = assigner.start(active_centers(ecosystem.best.genes));
        lloyd(assigner, state, {.max_iterations = 100, .exclude_outliers = improved_});
        candidate_ = ecosystem.best;
        for (Index j = 0; j < state.clusters(); ++j)
            candidate_.genes.row(active_[j]).head(state.centers.cols()) = state.centers.row(j);
        ecosystem.offer(evaluated(), ecosystem.best_place());
        ecosystem.refresh_best();
    }

    /// The centres whose activation is at least 1/2, or else the two most active.
    const Matrix<double>& active_centers(const Matrix<double>& genes) {
        const Index cols = genes.cols() - 1;
        active_.resize(genes.rows());
        std::iota(active_.begin(), active_.end(), Index{0});
        if (options_.clusters == 0 && genes.rows() > 2) {
            std::ranges::sort(active_, [&](Index a, Index b) {
                return std::pair(-genes(a, cols), a) < std::pair(-genes(b, cols), b);
            });
            while (active_.size() > 2 && genes(active_.back(), cols) < 0.5) active_.pop_back();
        }
        centers_.resize(std::ssize(active_), cols);
        for (Index j = 0; j < centers_.rows(); ++j)
            centers_.row(j) = genes.row(active_[j]).head(cols);
        return centers_;
    }

private:
    /// Eq. 27, the random weighted reflection coefficient.
    double random_weight() { return 0.5 * (1 - random_.uniform()); }
    double random_gene(Index c) { return random_.uniform(low_[c], high_[c]); }

    /// 1 or 2; improved, adapted to the organism's fitness (Eq. 24-26).
    double benefit_factor(const Population& ecosystem, Index g) {
        if (!improved_) return random_.chance(0.5) ? 1 : 2;
        const double share = ecosystem[g].fitness / ecosystem.worst_fitness();
        return 1 + (std::isfinite(share) ? random_.uniform() * std::clamp(share, 0.0, 1.0) : 0);
    }

    template <class Gene>
    const VectorOrganism& candidate(Gene gene) {
        for (Index j = 0; j < candidate_.genes.rows(); ++j) {
            for (Index c = 0; c < candidate_.genes.cols(); ++c)
                candidate_.genes(j, c) = std::clamp(gene(j, c), low_[c], high_[c]);
        }
        return evaluated();
    }

    const VectorOrganism& evaluated() {
        const Matrix<double>& centers = active_centers(candidate_.genes);
        labeller_.label(centers, labels_);
        candidate_.fitness = fitness_(centers, labels_);
        candidate_.clusters = centers.rows();
        return candidate_;
    }

    const SymbioticOptions& options_;
    bool improved_;
    Run& run_;
    PreparedPoints<double> prepared_;
    Labeller<double> labeller_;
    Fitness fitness_;
    Random random_;
    Eigen::RowVectorXd low_;
    Eigen::RowVectorXd high_;
    VectorOrganism candidate_;
    Matrix<double> mutual_;
    Matrix<double> centers_;
    std::vector<Index> active_;
    Labels labels_;
};

}  // namespace covey::symbiotic
