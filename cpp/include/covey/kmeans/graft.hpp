// Recombining two sets of centres.
#pragma once

#include <covey/distance/squared.hpp>
#include <covey/support/random.hpp>

namespace covey {

/// For each of `centers`, a different row of `others`: the closest pairs are matched first.
inline std::vector<Index> match_centers(const Matrix<double>& centers,
                                        const Matrix<double>& others) {
    const Index count = centers.rows();
    std::vector<Index> partner(count, -1);
    std::vector<Index> owner(count, -1);
    const auto nearest_free = [&](const double* center, const Matrix<double>& among,
                                  const std::vector<Index>& taken) {
        Index best = -1;
        double least = infinity;
        for (Index j = 0; j < count; ++j) {
            if (taken[j] >= 0) continue;
            const double distance = squared_distance(center, &among(j, 0), among.cols());
            if (best >= 0 && !(distance < least)) continue;
            least = distance;
            best = j;
        }
        return best;
    };
    // Following nearest neighbours back and forth ends at a mutual pair, with no table of
    // distances.
    for (Index first = 0; first < count; ++first) {
        for (Index a = first; partner[first] < 0;) {
            const Index b = nearest_free(&centers(a, 0), others, owner);
            const Index back = nearest_free(&others(b, 0), centers, partner);
            if (back == a) {
                partner[a] = b;
                owner[b] = a;
            }
            a = back == a ? first : back;
        }
    }
    return partner;
}

/// The rows of `centers`, those nearest to `pivot` first.
inline std::vector<Index> nearest_first(const Matrix<double>& centers, const double* pivot) {
    std::vector<double> distances(centers.rows());
    for (Index j = 0; j < centers.rows(); ++j)
        distances[j] = squared_distance(&centers(j, 0), pivot, centers.cols());
    std::vector<Index> order(centers.rows());
    std::iota(order.begin(), order.end(), Index{0});
    std::ranges::stable_sort(order, {}, [&](Index j) { return distances[j]; });
    return order;
}

/// Replaces the centres of one region by their matches in `donor`, which has as many.
inline void graft(Matrix<double>& centers, const Matrix<double>& donor, Random& random) {
    const std::vector<Index> partner = match_centers(centers, donor);
    std::vector<Index> region = nearest_first(centers, &centers(random.below(centers.rows()), 0));
    region.resize(1 + random.below((2 * centers.rows() + 2) / 3));
    for (const Index j : region) centers.row(j) = donor.row(partner[j]);
}

/// The centres of `donor` within a random ball, and `centers` outside it. Their number may differ.
inline Matrix<double> exchange_region(const Matrix<double>& centers, const Matrix<double>& donor,
                                      Random& random) {
    const double* pivot = &centers(random.below(centers.rows()), 0);
    const auto distance = [&](const Matrix<double>& among, Index j) {
        return squared_distance(&among(j, 0), pivot, among.cols());
    };
    // Between two centres, so that one which both parents have falls on the same side for both.
    const std::vector<Index> order = nearest_first(centers, pivot);
    const Index last = random.below(std::max<Index>(1, centers.rows() - 1));
    const double radius = (distance(centers, order[last]) +
                           distance(centers, order[std::min(last + 1, centers.rows() - 1)])) /
                          2;
    Matrix<double> child(centers.rows() + donor.rows(), centers.cols());
    Index count = 0;
    for (Index j = 0; j < centers.rows(); ++j) {
        if (distance(centers, j) > radius) child.row(count++) = centers.row(j);
    }
    for (Index j = 0; j < donor.rows(); ++j) {
        if (distance(donor, j) <= radius) child.row(count++) = donor.row(j);
    }
    return child.topRows(count);
}

}  // namespace covey
