// The silhouette, exact and in linear memory; each pair is computed once. Higher is better.
#pragma once

#include <covey/index/clustering.hpp>

namespace covey {

/// For each row of `Groups::order`: the weighted sum of its distances to the other rows of its
/// group, and its least mean distance to another group.
class GroupDistances {
public:
    std::vector<double> own;
    std::vector<double> other;

    /// A row meets all rows in order: those up to the end of its block as a column of their tiles,
    /// the later ones as a row. So it needs one open sum, and threads never change the order.
    GroupDistances(const Dissimilarity& sorted, const Groups& groups, Run& run)
        : own(groups.rows()),
          other(groups.rows(), infinity),
          groups_(groups),
          open_(groups.rows()) {
        const Index rows = groups.rows();
        while (side_ < 256 && 48 * side_ < rows) side_ *= 2;
        const Index blocks = (rows + side_ - 1) / side_;
        // A strip is as tall as this many partial sums allow, since threads meet after each.
        constexpr Index most_parts = 1 << 19;
        const Index strip_blocks =
            std::clamp<Index>(most_parts / (blocks + groups.count()) / side_, 1, blocks);
        height_ = strip_blocks * side_;
        parts_.resize((blocks + groups.count()) * height_);
        const Index per_task = std::max<Index>(1, (1 << 19) / (side_ * height_ * sorted.cost()));
        for (Index first = 0; first < blocks; first += strip_blocks) {
            const auto strip_above = [&](Index end) {
                return Range{first * side_, std::min(end, first * side_ + height_)};
            };
            run.for_blocks(blocks - first, per_task, [&](Index begin, Index end, int) {
                for (Index task = begin; task < end; ++task) {
                    const Range cols = block(blocks - 1 - task);
                    for_each_tile(sorted, strip_above(cols.end), cols, [&](const Tile& tile) {
                        add_to_columns(tile);
                        if (tile.first_row < cols.begin) add_to_parts(tile);
                        run.stopped();
                    });
                }
            });
            for (Index b = first + 1; b < blocks; ++b) collect_parts(strip_above(b * side_), b);
        }
    }

private:
    [[nodiscard]] Range block(Index b) const {
        return {b * side_, std::min(groups_.rows(), (b + 1) * side_)};
    }

    /// The strip's sums over the rows that are both in `group` and in block `b`.
    double* part(Index group, Index b) { return &parts_[(group + b) * height_]; }

    void add_to_columns(const Tile& tile) {
        const Range cols = tile.col_range();
        groups_.for_each_part(tile.row_range(), [&](Index g, Range rows) {
            double* __restrict open = &open_[cols.begin];
            for (Index i = rows.begin; i < rows.end; ++i) {
                double* __restrict entries = tile.row(i - tile.first_row);
                const double weight = groups_.weights[i];
                if (cols.holds(i)) entries[i - cols.begin] *= share_of_copies(weight);
                for (Index j = 0; j < tile.cols; ++j) open[j] += weight * entries[j];
            }
            if (rows.end == groups_.starts[g + 1]) close(g, cols);
        });
    }

    void add_to_parts(const Tile& tile) {
        using Values = Eigen::Map<const Eigen::VectorXd>;
        groups_.for_each_part(tile.col_range(), [&](Index g, Range cols) {
            double* sums = part(g, tile.first_col / side_) + tile.first_row % height_;
            const Values weights(&groups_.weights[cols.begin], cols.size());
            const Index skipped = cols.begin - tile.first_col;
            for (Index r = 0; r < tile.rows; ++r) {
                sums[r] += weights.dot(Values(tile.row(r) + skipped, cols.size()));
            }
        });
    }

    void collect_parts(Range rows, Index b) {
        groups_.for_each_part(block(b), [&](Index g, Range cols) {
            double* sums = part(g, b);
            for (Index r = 0; r < rows.size(); ++r)
                open_[rows.begin + r] += std::exchange(sums[r], 0);
            if (cols.end == groups_.starts[g + 1]) close(g, rows);
        });
    }

    /// The open sums of `rows` now cover all of the group.
    void close(Index group, Range rows) {
        const Range members = groups_.range(group);
        const double share = 1 / groups_.totals[group];
        for (Index i = rows.begin; i < rows.end; ++i) {
            const double sum = std::exchange(open_[i], 0);
            if (members.holds(i)) {
                own[i] = sum;
            } else {
                other[i] = std::min(other[i], sum * share);
            }
        }
    }

    const Groups& groups_;
    Index side_ = Tile::max_rows;
    Index height_ = 0;
    std::vector<double> open_;
    std::vector<double> parts_;
};

struct Silhouettes {
    /// NaN for a row of weight zero.
    std::vector<double> widths;
    double score = 0;
};

/// In Rousseeuw's, a is the mean over the other members, and a singleton scores 0. In the swarm
/// variant (Eq. 3) a's divisor counts the row itself, so a singleton scores 1, and the score is the
/// mean of the clusters' means.
inline Silhouettes silhouettes(const Clustering& clustering, Run& run) {
    const Groups groups = clustering.groups();
    const GroupDistances sums(*clustering.distances.select(groups.order, groups.order), groups,
                              run);
    const bool standard = !clustering.swarm_variant;
    const double total = std::reduce(groups.totals.begin(), groups.totals.end());
    Silhouettes result{std::vector(clustering.labels.size(), std::nan(""))};
    for (Index g = 0; g < groups.count(); ++g) {
        double sum = 0;
        for (Index place = groups.starts[g]; place < groups.starts[g + 1]; ++place) {
            const double weight = groups.weights[place];
            const double others = groups.totals[g] - (standard ? std::min(weight, 1.0) : 0);
            const double a = others > 0 ? sums.own[place] / others : 0;
            const double b = sums.other[place];
            const double width = others > 0 && a != b ? (b - a) / std::max(a, b) : 0;
            result.widths[groups.order[place]] = width;
            sum += weight * width;
        }
        result.score +=
            sum / (standard ? total : groups.totals[g] * static_cast<double>(groups.count()));
    }
    return result;
}

struct Silhouette {
    static constexpr const char* name = "silhouette";
    static constexpr double best = 1;
    static constexpr double worst = -1;

    static double score(const Clustering& clustering, Run& run) {
        return silhouettes(clustering, run).score;
    }
};

template <>
struct Listed<InternalIndices, 0> {
    using type = Silhouette;
};

}  // namespace covey
