// Placing rows with missing values by the values that they have.
#pragma once

#include <covey/distance/tile.hpp>

namespace covey::automatic {

/// Replaces each NaN by the value of the prototype that is nearest in the row's other columns. The
/// values must be of a size that float can square.
template <class T>
void fill_holes(T* data, Index rows, const Matrix<double>& prototypes, Run& run) {
    const Index cols = prototypes.cols();
    require(prototypes.rows() > 0, "there must be a prototype");
    Tiles tiles;
    tiles.pack(points_of(prototypes), Frame(cols));
    run.for_blocks(rows, rows_per_task(prototypes.size() / 16), [&](Index begin, Index end, int) {
        std::vector<std::pair<Index, float>> known;
        for (Index i = begin; i < end; ++i) {
            T* const row = data + i * cols;
            int holes = 0;
            for (Index c = 0; c < cols; ++c) holes += static_cast<int>(std::isnan(row[c]));
            if (holes == 0) continue;
            known.clear();
            for (Index c = 0; c < cols; ++c) {
                if (!std::isnan(row[c])) known.emplace_back(c, static_cast<float>(row[c]));
            }
            std::pair<float, Index> nearest(std::numeric_limits<float>::infinity(), 0);
            for (Index t = 0; t < tiles.size(); ++t) {
                TileColumn sums{};
                for (const auto& [c, value] : known) {
                    for (int h = 0; h < 2; ++h)
                        sums.half[h] +=
                            (tiles[t][c].half[h] - value) * (tiles[t][c].half[h] - value);
                }
                // The rows that pad the last tile repeat an earlier one, so none is ever nearer.
                for (int r = 0; r < tile_rows; ++r) {
                    if (sums[r] < nearest.first) nearest = {sums[r], t * tile_rows + r};
                }
            }
            for (Index c = 0; c < cols; ++c) {
                if (std::isnan(row[c])) row[c] = static_cast<T>(prototypes(nearest.second, c));
            }
        }
    });
}

}  // namespace covey::automatic
