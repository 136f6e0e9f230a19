// Keeps every row with its nearest centre while the centres move, skipping the rows whose distance
// bounds show that nothing can have changed (after Hamerly 2010).
#pragma once

#include <covey/kmeans/nearest.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey {

/// Centres with their rows. A search copies it to try a move.
struct Partition {
    Matrix<double> centers;
    Labels labels;
    /// Per row, in frame units: at least the distance to its centre, at most that to any other.
    std::vector<float> upper;
    std::vector<float> lower;
    ClusterSums sums;

    [[nodiscard]] Index clusters() const { return centers.rows(); }

    /// Puts a row in a cluster whatever its distances are; the next `move_centers` checks it.
    template <class T>
    void transfer(const Points<T>& points, Index i, Label to) {
        sums.move(points.row(i), points.weight(i), labels[i], to);
        labels[i] = to;
        lower[i] = 0;
        upper[i] = std::numeric_limits<float>::infinity();
    }
};

template <class T>
class Assigner {
public:
    Assigner(const PreparedPoints<T>& prepared, Run& run)
        : points_(prepared.points), prepared_(&prepared), run_(&run) {}

    [[nodiscard]] const Points<T>& points() const { return points_; }
    [[nodiscard]] const Frame& frame() const { return prepared_->frame; }
    [[nodiscard]] Run& run() const { return *run_; }

    /// A count of the operations so far, in rough processor cycles, that is the same on any
    /// machine.
    [[nodiscard]] Index work() const { return work_; }

    Partition start(Matrix<double> centers) {
        count_work(points_.rows, centers.rows());
        Partition state;
        state.centers.swap(centers);
        state.labels = large_vector<Label>(points_.rows);
        state.upper = large_vector<float>(points_.rows);
        state.lower = large_vector<float>(points_.rows);
        prepared_->prepare(panel_, state.centers);
        for_blocks(state, [&](Index begin, Index end, NearestFinder<T>& finder) {
            std::iota(finder.ids.begin(), finder.ids.end(), static_cast<Label>(begin));
            finder.for_each(std::span(finder.ids).first(end - begin), state.centers, panel_,
                            [&](Label i, Label label, float upper, float lower) {
                                state.labels[i] = label;
                                state.upper[i] = upper;
                                state.lower[i] = lower;
                            });
        });
        state.sums = ClusterSums(state.clusters(), frame().origin);
        state.sums.rebuild(points_, state.labels, *run_);
        keep_precise(state);
        return state;
    }

    /// Moves the centres to `target` and returns how many rows changed cluster.
    Index move_centers(Partition& state, const Matrix<double>& target) {
        measure_drift(state.centers, target);
        state.centers = target;
        prepared_->prepare(panel_, state.centers);
        measure_clearance(state.centers);

        const Index block = rows_per_search(points_.cols, state.clusters());
        moves_.resize((points_.rows + block - 1) / block);
        std::atomic<Index> searched = 0;
        for_blocks(state, [&](Index begin, Index end, NearestFinder<T>& finder) {
            const Index doubtful = loosen_bounds(state, begin, end, finder.ids.data());
            searched += doubtful;
            relabel(state, std::span(finder.ids).first(doubtful), finder, moves_[begin / block]);
        });
        count_work(searched, state.clusters());
        return apply_moves(state);
    }

    void keep_precise(Partition& state) const {
        // The second round only notes the size of the fresh sums.
        while (state.sums.worn(1 / frame().scale)) state.sums.rebuild(points_, state.labels, *run_);
    }

    [[nodiscard]] double inertia(const Partition& state) const {
        return sum_of_squares(points_, state.centers, state.labels, *run_);
    }

private:
    struct Move {
        Label row;
        Label from;
        Label to;
    };
    /// Keeps the bounds safe against the rounding of their own float arithmetic.
    static constexpr float rounding = 0x1p-21F;

    void for_blocks(const Partition& state,
                    FunctionRef<void(Index, Index, NearestFinder<T>&)> body) {
        const Index block = rows_per_search(points_.cols, state.clusters());
        while (std::ssize(finders_) < run_->threads()) finders_.emplace_back(*prepared_);
        run_->for_blocks(points_.rows, block, [&](Index begin, Index end, int worker) {
            finders_[worker].ids.resize(std::min(block, points_.rows));
            body(begin, end, finders_[worker]);
        });
    }

    void count_work(Index searched, Index clusters) {
        const Index cols = points_.cols;
        work_ += 3 * points_.rows + searched * (20 + cols + clusters * (cols + 10) / 24) +
                 clusters * (50 + 4 * cols);
    }

    void measure_drift(const Matrix<double>& from, const Matrix<double>& to) {
        drift_.resize(from.rows());
        farthest_drift_ = 0;
        second_drift_ = 0;
        for (Index j = 0; j < from.rows(); ++j) {
            const double moved = std::sqrt(squared_distance(&from(j, 0), &to(j, 0), from.cols()));
            drift_[j] =
                moved > 0 ? static_cast<float>(moved * frame().scale) * (1 + rounding) + 1e-30F : 0;
            second_drift_ = std::max(second_drift_, std::min(farthest_drift_, drift_[j]));
            farthest_drift_ = std::max(farthest_drift_, drift_[j]);
        }
    }

    /// How far each centre is at least from every other one that moved. Rows of a cluster far from
    /// all movement keep their bounds, which makes a local change cost only local work.
    void measure_clearance(const Matrix<double>& centers) {
        movers_.clear();
        mover_rows_.clear();
        for (Index j = 0; j < centers.rows(); ++j) {
            if (drift_[j] == 0) continue;
            movers_.push_back(static_cast<Label>(j));
            mover_rows_.insert(mover_rows_.end(), panel_.placed(j),
                               panel_.placed(j) + centers.cols());
        }
        clearance_.assign(centers.rows() + tile_rows, 0);
        const bool costs_more_than_it_saves = 8 * std::ssize(movers_) > points_.rows;
        if (costs_more_than_it_saves) return;

        center_tiles_.pack(points_of(centers), frame());
        const float shrink = 1 - static_cast<float>(centers.cols() + 8) * rounding;
        const auto far = simd::broadcast(1e37F);
        const auto lanes =
            simd::generate([](std::size_t lane) { return static_cast<float>(lane); });
        for (Index t = 0; t < center_tiles_.size(); ++t) {
            TileColumn least{{far, far}};
            direct_scores(center_tiles_[t], centers.cols(), mover_rows_.data(), std::ssize(movers_),
                          [&](Index m, const TileColumn& scores) {
                              for (int h = 0; h < 2; ++h) {
                                  const auto own = static_cast<float>(movers_[m] - t * tile_rows -
                                                                      h * tile_lanes);
                                  least.half[h] =
                                      simd::min(least.half[h], lanes == own ? far : scores.half[h]);
                              }
                          });
            const TileColumn norms = squared_norms(center_tiles_[t], centers.cols());
            for (int h = 0; h < 2; ++h) {
                const auto clear =
                    simd::sqrt(least.half[h]) * shrink - simd::sqrt(norms.half[h]) * rounding;
                simd::store(&clearance_[t * tile_rows + h * tile_lanes],
                            simd::max(clear, simd::Floats{}));
            }
        }
    }

    /// Widens the bounds by the drift, and lists the rows whose nearest centre is now in doubt.
    Index loosen_bounds(Partition& state, Index begin, Index end, Label* doubtful) const {
        const Label* const labels = state.labels.data();
        float* const uppers = state.upper.data();
        float* const lowers = state.lower.data();
        const float* const drifts = drift_.data();
        const float* const clearances = clearance_.data();
        const auto loosen = [farthest = farthest_drift_, second = second_drift_](
                                auto& upper, auto& lower, auto drift, auto clearance) {
            upper = (upper + drift) * (1 + rounding);
            const auto shrunk = drift == farthest ? lower - second : lower - farthest;
            lower = simd::min(simd::max(clearance - upper, shrunk), lower) * (1 - rounding);
        };
        std::array<std::uint16_t, most_rows_per_task / tile_lanes> in_doubt;
        const Index vectors = (end - begin) / tile_lanes;
        Index i = begin;
        for (Index v = 0; v < vectors; ++v, i += tile_lanes) {
            auto upper = simd::load(uppers + i);
            auto lower = simd::load(lowers + i);
            loosen(upper, lower,
                   simd::generate([&](std::size_t lane) { return drifts[labels[i + lane]]; }),
                   simd::generate([&](std::size_t lane) { return clearances[labels[i + lane]]; }));
            simd::store(uppers + i, upper);
            simd::store(lowers + i, lower);
            in_doubt[v] = static_cast<std::uint16_t>(simd::set_lanes(~(upper < lower)));
        }
        // A loop of its own: stores whose addresses are known late would hold up the loads above.
        Index count = 0;
        for (Index v = 0; v < vectors; ++v) {
            count += simd::write_lanes(in_doubt[v], static_cast<Label>(begin + v * tile_lanes),
                                       doubtful + count);
        }
        for (; i < end; ++i) {
            loosen(uppers[i], lowers[i], drifts[labels[i]], clearances[labels[i]]);
            if (!(uppers[i] < lowers[i])) doubtful[count++] = static_cast<Label>(i);
        }
        return count;
    }

    /// Searches afresh for `rows`, and lists those that change cluster.
    void relabel(Partition& state, std::span<const Label> rows, NearestFinder<T>& finder,
                 std::vector<Move>& moves) const {
        Label* const labels = state.labels.data();
        float* const uppers = state.upper.data();
        float* const lowers = state.lower.data();
        // The movers are picked out afterwards: a branch for each row would often be mispredicted.
        std::array<Label, most_rows_per_task + tile_lanes> before;
        std::array<Label, most_rows_per_task + tile_lanes> after;
        Index count = 0;
        finder.for_each(rows, state.centers, panel_,
                        [&](Label i, Label label, float upper, float lower) {
                            before[count] = labels[i];
                            after[count++] = labels[i] = label;
                            uppers[i] = upper;
                            lowers[i] = lower;
                        });
        simd::store(&before[count], simd::Ints{});
        simd::store(&after[count], simd::Ints{});
        std::array<Label, most_rows_per_task + tile_lanes> places;
        Index moved = 0;
        for (Index at = 0; at < count; at += tile_lanes) {
            const auto differ = simd::load(&before[at]) != simd::load(&after[at]);
            moved +=
                simd::write_lanes(simd::set_lanes(differ), static_cast<Label>(at), &places[moved]);
        }
        moves.resize(moved);
        for (Index m = 0; m < moved; ++m) {
            moves[m] = {rows[places[m]], before[places[m]], after[places[m]]};
        }
    }

    Index apply_moves(Partition& state) {
        Index moved = 0;
        for (const auto& moves : moves_) moved += std::ssize(moves);
        const auto apply = [&](ClusterSums& part, Index begin, Index end) {
            for (const auto& moves : std::span(moves_).subspan(begin, end - begin)) {
                constexpr Index ahead = 8;
                for (Index m = -ahead; m < std::ssize(moves); ++m) {
                    if (m + ahead < std::ssize(moves)) {
                        prefetch_row(points_, moves[m + ahead].row);
                    }
                    if (m < 0) continue;
                    const auto [row, from, to] = moves[m];
                    part.move(points_.row(row), points_.weight(row), from, to);
                }
            }
        };
        // A move adds twice and reads out of order, so past this share summing afresh is quicker.
        if (moved > points_.rows / 3) {
            state.sums.rebuild(points_, state.labels, *run_);
        } else {
            state.sums.add_in_parts(std::ssize(moves_), 2 * moved, *run_, apply);
        }
        keep_precise(state);
        return moved;
    }

    Points<T> points_;
    const PreparedPoints<T>* prepared_;
    Run* run_;
    Index work_ = 0;
    CenterPanel panel_;
    std::vector<NearestFinder<T>> finders_;
    std::vector<std::vector<Move>> moves_;
    std::vector<float> drift_;
    float farthest_drift_ = 0;
    float second_drift_ = 0;
    std::vector<float> clearance_;
    Labels movers_;
    std::vector<float> mover_rows_;
    Tiles center_tiles_;
};

}  // namespace covey
