// Distances as the search reads them: floats, in strips of a few columns.
#pragma once

#include <covey/distance/pairwise.hpp>
#include <covey/support/transpose.hpp>

namespace covey::medoids {

class Strips {
public:
    static constexpr Index width = 64;
    /// Gets the entries of some rows, one after the other. Columns past the end are zero.
    using Visit = FunctionRef<void(Range rows, const float* entries)>;

    /// Entries are in `unit`s, so that rescaled data gives the same floats.
    Strips(const Dissimilarity& distances, double unit)
        : distances_(distances), unit_(unit), height_((rows() + width - 1) / width * width) {}

    [[nodiscard]] Index rows() const { return distances_.rows(); }
    [[nodiscard]] Index cols() const { return distances_.cols(); }
    [[nodiscard]] Index count() const { return (cols() + width - 1) / width; }
    [[nodiscard]] double unit() const { return unit_; }
    [[nodiscard]] bool stored() const { return entries_.size() > 0; }
    [[nodiscard]] Index cost() const { return stored() ? 1 : distances_.cost(); }

    /// Computes the matrix once and for all; a symmetric one takes half the time.
    void store(bool symmetric, Run& run) {
        const auto rough = distances_.rough(run);
        const Dissimilarity& source = rough ? *rough : distances_;
        entries_.resize(count() * height_ * width);
        const Index per_task = std::max<Index>(1, (1 << 18) / (rows() * width * source.cost()));
        run.for_blocks(count(), per_task, [&](Index begin, Index end, int) {
            for (Index strip = count() - end; strip < count() - begin; ++strip) {
                const Index bottom = symmetric ? columns(strip).end : rows();
                for (Index top = 0; top < bottom; top += width) {
                    float* block = &entries_[place_of(top, strip)];
                    compute(source, index_range(top, std::min(bottom, top + width)), strip, block);
                    if (symmetric && top + width < bottom)
                        mirror(block, &entries_[place_of(strip * width, top / width)]);
                    run.stopped();
                }
            }
        });
    }

    /// Of a stored matrix.
    [[nodiscard]] float at(Index row, Index col) const {
        return entries_[place_of(row, col / width) + col % width];
    }

    void read(Range rows, Index strip, Visit visit) const {
        if (stored()) return visit(rows, &entries_[place_of(rows.begin, strip)]);
        alignas(64) float block[width * width];
        Index listed[width];
        for (Index first = rows.begin; first < rows.end; first += width) {
            const Index size = std::min(width, rows.end - first);
            std::iota(listed, listed + size, first);
            compute(distances_, IndexSpan(listed, size), strip, block);
            visit({first, first + size}, block);
        }
    }

    /// Calls `visit(r, entries)` for each `rows[r]`.
    template <class VisitRow>
    void read(IndexSpan rows, Index strip, VisitRow visit) const {
        alignas(64) float block[width * width];
        for (Index r = 0; r < std::ssize(rows); ++r) {
            if (!stored() && r % width == 0) {
                compute(distances_, rows.subspan(r, std::min(width, std::ssize(rows) - r)), strip,
                        block);
            }
            visit(r, stored() ? &entries_[place_of(rows[r], strip)] : block + r % width * width);
        }
    }

    /// The same for a strip that consists of up to `width` chosen columns.
    template <class VisitRow>
    void gather(IndexSpan rows, IndexSpan cols, VisitRow visit) const {
        if (!stored()) return Strips(*distances_.select({}, cols), unit_).read(rows, 0, visit);
        Index places[width];
        std::ranges::transform(cols, places,
                               [&](Index j) { return place_of(0, j / width) + j % width; });
        alignas(64) float picked[width]{};
        for (Index r = 0; r < std::ssize(rows); ++r) {
            const float* row = &entries_[rows[r] * width];
            for (Index j = 0; j < std::ssize(cols); ++j) picked[j] = row[places[j]];
            visit(r, picked);
        }
    }

    [[nodiscard]] Range columns(Index strip) const {
        return {strip * width, std::min(cols(), (strip + 1) * width)};
    }

private:
    [[nodiscard]] Index place_of(Index row, Index strip) const {
        return (strip * height_ + row) * width;
    }

    void compute(const Dissimilarity& source, IndexSpan rows, Index strip, float* out) const {
        alignas(64) double block[width * width];
        const Range part = columns(strip);
        const Index size = std::ssize(rows) * width;
        if (part.size() < width) std::fill_n(block, size, 0.0);
        source.fill(rows, part.begin, part.end, block, width);
        // Sums of such entries stay finite. NaN becomes one too, so that a search ends.
        constexpr float largest = 1e30F;
        const double scale = 1 / unit_;
        for (Index e = 0; e < size; ++e) {
            const auto entry = static_cast<float>(block[e] * scale);
            out[e] = entry < largest ? entry : largest;
        }
    }

    static void mirror(const float* from, float* to) {
        constexpr Index lanes = simd::lanes<float>;
        for (Index i = 0; i < width; i += lanes) {
            for (Index j = 0; j < width; j += lanes) {
                simd::Square square;
                for (Index r = 0; r < lanes; ++r)
                    square[r] = simd::load(from + (j + r) * width + i);
                simd::transpose(square);
                for (Index r = 0; r < lanes; ++r) simd::store(to + (i + r) * width + j, square[r]);
            }
        }
    }

    const Dissimilarity& distances_;
    double unit_;
    Index height_;
    Eigen::VectorXf entries_;
};

}  // namespace covey::medoids
