// Valleys along the straight lines between clusters' means. The rows in a tube around each line
// are counted under three triangular windows: at either mean, and half-way.
#pragma once

#include <covey/distance/tile_scores.hpp>
#include <covey/index/valleys.hpp>
#include <covey/kmeans/sums.hpp>

namespace covey {
namespace tubes {

/// A window reaches a third of the way from one mean to the other.
inline constexpr float windows_per_line = 3;

/// Walls take time quadratic in the clusters, so larger partitions go without.
inline constexpr Index most_walled = 64;

/// In many columns a tube that holds its own clusters also takes in those beside it. So it ends
/// half-way to each of those, along its whole length. Its cross-section stays convex, and in one
/// cloud there is still no valley.
struct Wall {
    Index cluster = 0;
    /// A row is inside if it is nearer to the tube's first mean than `slope * place + offset` plus
    /// its distance to that cluster's.
    float slope = 0;
    float offset = 0;
};

/// Lengths are squared and in frame units.
struct Tube {
    Index a = 0;
    Index b = 0;
    float length = 0;
    float radius = 0;
    std::vector<Wall> walls = {};
};

using Counts = std::array<double, 3>;

class Survey {
public:
    Survey(const Points<double>& points, const Labels& labels, Index clusters, Run& run)
        : points_(points),
          frame_(points),
          means_(cluster_means(points, labels, clusters, run)),
          members_(members_of(points, labels, means_, run)),
          apart_(clusters, clusters),
          per_mean_(static_cast<double>(points.rows) / points.total_weight()),
          to_frame_(frame_.scale * frame_.scale) {
        for (Index a = 0; a < clusters; ++a) {
            for (Index b = 0; b <= a; ++b) {
                apart_(a, b) = apart_(b, a) =
                    to_frame_ * squared_distance(&means_(a, 0), &means_(b, 0), points.cols);
            }
        }
        for (Index a = 0; a < clusters; ++a) lay_tubes(a);
    }

    Valleys valleys(Run& run) const {
        const Index clusters = means_.rows();
        std::vector<std::vector<std::pair<Index, Counts>>> parts(clusters);
        const Index block = std::max<Index>(
            1, clusters * rows_per_task(std::min<Index>(clusters, 32) * (points_.cols + 16)) /
                   points_.rows);
        run.for_blocks(clusters, block, [&](Index first, Index last, int) {
            for (Index c = first; c < last; ++c) parts[c] = count_cluster(c);
        });
        std::vector<Counts> counts(tubes_.size());
        for (const auto& part : parts) {
            for (const auto& [t, found] : part) {
                for (int w = 0; w < 3; ++w) counts[t][w] += found[w];
            }
        }
        std::vector<Valley> shallowest(clusters);
        const auto note = [&](Index own, Index other, double own_peak, double middle,
                              double other_peak) {
            const Valley valley =
                valley_between(own_peak, middle, other_peak, members_[own].unit, other);
            if (valley.depth < shallowest[own].depth) shallowest[own] = valley;
        };
        for (std::size_t t = 0; t < tubes_.size(); ++t) {
            note(tubes_[t].a, tubes_[t].b, counts[t][0], counts[t][1], counts[t][2]);
            note(tubes_[t].b, tubes_[t].a, counts[t][2], counts[t][1], counts[t][0]);
        }
        return {std::move(shallowest), members_};
    }

private:
    /// In any number of columns this takes in most of a cluster's rows and little else.
    [[nodiscard]] double width(Index a) const {
        return to_frame_ * (members_[a].error + members_[a].error_deviation);
    }

    /// To the nearest few means, unless a nearer one lies between.
    void lay_tubes(Index a) {
        constexpr Index neighbours = 3;
        std::vector<Index> others;
        for (Index b = 0; b < means_.rows() && members_[a].weight > 0; ++b) {
            if (b != a && members_[b].weight > 0) others.push_back(b);
        }
        const Index count = std::min(neighbours, std::ssize(others));
        std::ranges::partial_sort(others, others.begin() + count, {},
                                  [&](Index b) { return apart_(a, b); });
        for (Index rank = 0; rank < count; ++rank) {
            const Index b = others[rank];
            const auto between = [&](Index c) {
                return apart_(a, c) + apart_(b, c) < 1.25 * apart_(a, b);
            };
            const auto reversed = [&](const Tube& tube) { return tube.a == b && tube.b == a; };
            if (std::any_of(others.begin(), others.begin() + rank, between) ||
                std::ranges::any_of(tubes_, reversed))
                continue;
            const double radius = std::max({width(a), width(b), 1e-3 * apart_(a, b)});
            tubes_.push_back({a, b, static_cast<float>(apart_(a, b)), static_cast<float>(radius)});
            if (points_.cols > 2 && means_.rows() <= most_walled) build_walls(tubes_.back());
        }
    }

    void build_walls(Tube& tube) const {
        const double length = apart_(tube.a, tube.b);
        for (Index c = 0; c < means_.rows() && length > 0; ++c) {
            const double along = (apart_(tube.a, c) + length - apart_(tube.b, c)) / 2;
            const double aside = apart_(tube.a, c) - along * along / length;
            if (members_[c].weight > 0 && aside > length / 4 && can_reach(c, tube))
                tube.walls.push_back({c, static_cast<float>(2 * along),
                                      static_cast<float>(-along * along / length)});
        }
    }

    [[nodiscard]] bool can_reach(Index c, const Tube& tube) const {
        constexpr double half_span = 0.5 + 1 / windows_per_line;
        const double to_middle = (apart_(c, tube.a) + apart_(c, tube.b)) / 2 - tube.length / 4;
        const double within = std::sqrt(to_frame_ * members_[c].worst_error) +
                              std::sqrt(tube.radius + half_span * half_span * tube.length);
        return to_middle <= within * within;
    }

    /// What the rows of cluster `c` add to each tube that they can reach.
    [[nodiscard]] std::vector<std::pair<Index, Counts>> count_cluster(Index c) const {
        std::vector<std::pair<Index, Counts>> found;
        Mask listed(means_.rows());
        std::vector<float> ends;
        std::vector<Index> needed;
        const auto need = [&](Index j) {
            if (std::exchange(listed[j], 1) != 0) return;
            needed.push_back(j);
            for (Index col = 0; col < points_.cols; ++col)
                ends.push_back(frame_.place(means_(j, col), col));
        };
        for (Index t = 0; t < std::ssize(tubes_); ++t) {
            if (!can_reach(c, tubes_[t])) continue;
            found.push_back({t, {}});
            need(tubes_[t].a);
            need(tubes_[t].b);
            for (const Wall& wall : tubes_[t].walls) need(wall.cluster);
        }

        const Members& own = members_[c];
        std::vector<TileColumn> tile(points_.cols);
        std::vector<TileColumn> scores(means_.rows());
        std::vector<std::array<simd::Floats, 3>> sums(found.size());
        for (Index first = 0; first < std::ssize(own.rows); first += tile_rows) {
            const auto count =
                static_cast<int>(std::min<Index>(tile_rows, std::ssize(own.rows) - first));
            pack_tile(points_, frame_, &own.rows[first], count, tile.data());
            direct_scores(tile.data(), points_.cols, ends.data(), std::ssize(needed),
                          [&](Index j, const TileColumn& to_end) { scores[needed[j]] = to_end; });
            for (int h = 0; h < 2; ++h) {
                const auto weights = simd::generate([&](std::size_t lane) {
                    const auto r = h * tile_lanes + static_cast<int>(lane);
                    return r < count
                               ? static_cast<float>(points_.weight(own.rows[first + r]) * per_mean_)
                               : 0.0F;
                });
                const auto pull = weights / simd::max(static_cast<float>(own.weight) - weights,
                                                      weights * 1e-3F + 1e-30F);
                for (std::size_t f = 0; f < found.size(); ++f) {
                    count_rows(tubes_[found[f].first], c, scores, h, weights, pull, sums[f]);
                }
            }
        }
        for (std::size_t f = 0; f < found.size(); ++f) {
            for (int w = 0; w < 3; ++w) found[f].second[w] = simd::sum(sums[f][w]);
        }
        return found;
    }

    /// `scores` are the rows' squared distances to the means, and `pull` is the share of the way to
    /// its mean by which each row of cluster `c` has moved it. In many columns that pull would dig
    /// a valley where there is none, so a row is measured from the mean of the others.
    static void count_rows(const Tube& tube, Index c, std::span<const TileColumn> scores, int half,
                           simd::Floats weights, simd::Floats pull,
                           std::array<simd::Floats, 3>& sums) {
        const bool mirrored = c == tube.b;
        const auto to_near = scores[mirrored ? tube.b : tube.a].half[half];
        const auto to_far = scores[mirrored ? tube.a : tube.b].half[half];
        const auto along = (to_near + tube.length - to_far) * 0.5F;
        auto place = along * (1 / (tube.length + 1e-30F));
        weights = to_near - along * place <= tube.radius ? weights : simd::Floats{};
        if (simd::set_lanes(weights > 0) == 0) return;
        if (c == tube.a || mirrored) {
            place = (1 + pull) * (along + pull * to_near) /
                    (tube.length + pull * (2 * along + pull * to_near) + 1e-30F);
        }
        if (mirrored) place = 1 - place;
        const auto to = [&](Index j) {
            return j == c ? scores[j].half[half] * (1 + pull) * (1 + pull) : scores[j].half[half];
        };
        auto nearest = to(tube.a);
        for (const Wall& wall : tube.walls)
            nearest = simd::min(to(wall.cluster) + wall.slope * place + wall.offset, nearest);
        weights = nearest < to(tube.a) ? simd::Floats{} : weights;
        for (int w = 0; w < 3; ++w) {
            const auto off = (place - 0.5F * static_cast<float>(w)) * windows_per_line;
            sums[w] += weights * simd::max(1 - simd::max(off, -off), simd::Floats{});
        }
    }

    Points<double> points_;
    Frame frame_;
    Matrix<double> means_;
    std::vector<Members> members_;
    Matrix<double> apart_;
    double per_mean_;
    double to_frame_;
    std::vector<Tube> tubes_;
};

}  // namespace tubes

/// Weights must be positive.
inline Valleys straight_valleys(const Points<double>& points, const Labels& labels, Index clusters,
                                Run& run) {
    return tubes::Survey(points, labels, clusters, run).valleys(run);
}

}  // namespace covey
