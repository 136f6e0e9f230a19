// A solution is k row indices, with each row's nearest and second-nearest medoid kept up to date.
#pragma once

#include <covey/methods/medoids/nearest.hpp>
#include <covey/methods/medoids/problem.hpp>

namespace covey::medoids {

/// Runs `body(strips)` in parallel over the strips of a problem, of which it reads `depth` rows.
inline void for_strips(const Problem& problem, Index depth, Run& run,
                       FunctionRef<void(Range)> body) {
    const Strips& strips = problem.strips();
    const Index block = 4 * rows_per_task(4 * depth * strips.cost()) / Strips::width;
    run.for_blocks(strips.count(), block, [&](Index begin, Index end, int) { body({begin, end}); });
}

/// The sum of `term(first + lane)`, which gives a vector, over the rows of a strip.
template <class Term>
[[gnu::always_inline]] inline float sum_strip(Index strip, Term term) {
    simd::Floats sums{};
    for (Index j = 0; j < Strips::width; j += simd::lanes<float>)
        sums += term(strip * Strips::width + j);
    return simd::sum(sums);
}

/// Its rows are filled up to whole strips, and its distances are in their unit.
class Solution : public Nearest<float> {
public:
    Indices medoids;

    Solution(const Problem& problem, Indices rows, Run& run)
        : Nearest(std::ssize(problem.votes())), medoids(std::move(rows)) {
        assign(problem, run);
    }

    [[nodiscard]] Index clusters() const { return std::ssize(medoids); }

    [[nodiscard]] double deviation(const Problem& problem) const {
        double total = 0;
        for (Index strip = 0; strip < problem.strips().count(); ++strip) {
            total += sum_strip(strip, [&](Index i) {
                return simd::load(&problem.votes()[i]) * simd::load(&near[i]);
            });
        }
        return total;
    }

    /// Makes `row` the medoid of `slot`. Only rows that had the old one as their first or second
    /// choice look at the others, so beyond a few clusters the work does not grow with k.
    void replace(const Problem& problem, Label slot, Index row, Run& run) {
        const Strips& strips = problem.strips();
        const Index old = std::exchange(medoids[slot], row);
        if (clusters() <= (strips.stored() ? 32 : 8)) return assign(problem, run);
        const Index pair[]{old, row};
        for_strips(problem, 2, run, [&](Range part) {
            Indices orphans;
            for (Index strip = part.begin; strip < part.end; ++strip) {
                strips.read(pair, strip, [&](Index r, const float* entries) {
                    if (r == 0) {
                        list_dependants(entries, strips.columns(strip), orphans);
                    } else {
                        offer(slot, entries, strip * width, width);
                    }
                });
            }
            adopt(strips, orphans);
        });
        claim_medoids();
    }

private:
    static constexpr Index width = Strips::width;

    void assign(const Problem& problem, Run& run) {
        for_strips(problem, clusters(), run, [&](Range part) {
            for (Index strip = part.begin; strip < part.end; ++strip) {
                forget(strip * width, width);
                problem.strips().read(medoids, strip, [&](Index slot, const float* entries) {
                    offer(slot, entries, strip * width, width);
                });
            }
        });
        claim_medoids();
    }

    /// Lists the rows to which a medoid at these distances is the first or second choice.
    void list_dependants(const float* entries, Range rows, Indices& listed) const {
        std::uint64_t found = 0;
        for (Index j = 0; j < width; j += simd::lanes<float>) {
            const auto close = simd::load(entries + j) <= simd::load(&second[rows.begin + j]);
            found |= std::uint64_t{simd::set_lanes(close)} << j;
        }
        for (; std::countr_zero(found) < rows.size(); found &= found - 1) {
            listed.push_back(rows.begin + std::countr_zero(found));
        }
    }

    void adopt(const Strips& strips, IndexSpan orphans) {
        Nearest found(width);
        for (Index first = 0; first < std::ssize(orphans); first += width) {
            const IndexSpan some =
                orphans.subspan(first, std::min(width, std::ssize(orphans) - first));
            found.forget(0, width);
            strips.gather(medoids, some, [&](Index slot, const float* entries) {
                found.offer(slot, entries, 0, width);
            });
            for (Index o = 0; o < std::ssize(some); ++o) {
                labels[some[o]] = found.labels[o];
                near[some[o]] = found.near[o];
                second[some[o]] = found.second[o];
            }
        }
    }

    /// During a search a medoid belongs to its own cluster even in a tie, so that none is empty.
    void claim_medoids() {
        for (Label slot = 0; slot < clusters(); ++slot) labels[medoids[slot]] = slot;
    }
};

}  // namespace covey::medoids
