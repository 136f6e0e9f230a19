// The leading eigenvectors of a sparse graph, by subspace iteration with a Chebyshev filter. A
// block method, because the leading eigenvalue repeats once for each component.
#pragma once

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <numeric>
#include <vector>

#include <covey/kmeans/axes.hpp>
#include <covey/methods/ensemble/model.hpp>
#include <covey/support/random.hpp>
#include <covey/support/run.hpp>

namespace covey::ensemble {

/// The symmetric matrix of `edges` times `block`.
inline Matrix<double> times(const std::vector<Edge>& edges, const Matrix<double>& block) {
    Matrix<double> product = Matrix<double>::Zero(block.rows(), block.cols());
    for (const auto& [a, b, weight] : edges) {
        product.row(a) += weight * block.row(b);
        product.row(b) += weight * block.row(a);
    }
    return product;
}

/// Gram-Schmidt on the rows, twice over, as they may be nearly parallel.
inline void orthonormalize(Matrix<double>& basis) {
    for (Index j = 0; j < basis.rows(); ++j) {
        for (int pass = 0; pass < 2; ++pass) {
            for (Index i = 0; i < j; ++i)
                basis.row(j) -= basis.row(j).dot(basis.row(i)) * basis.row(i);
            basis.row(j).normalize();
        }
    }
}

/// Rayleigh-Ritz: turns the rows of `basis` into the best eigenvectors in their span, and returns
/// the eigenvalues, in rising order.
inline Eigen::VectorXd rotate_to_eigenvectors(const std::vector<Edge>& edges, Matrix<double>& basis,
                                              Run& run) {
    const Matrix<double> columns = basis.transpose();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
        Eigen::MatrixXd(project(basis, times(edges, columns).transpose(), run)));
    basis = project(solver.eigenvectors().transpose(), columns, run);
    return solver.eigenvalues();
}

/// Multiplies by the Chebyshev polynomial that is small on [-1, `cut`] and grows fastest above.
inline Matrix<double> chebyshev_filter(const std::vector<Edge>& edges, Matrix<double> block,
                                       double cut, Run& run) {
    const double middle = (cut - 1) / 2;
    const double half_width = (cut + 1) / 2;
    // Growth beyond e^12 would drown the lesser vectors in rounding errors.
    const auto degree =
        static_cast<int>(std::clamp(12 / std::acosh((1 - middle) / half_width), 2.0, 200.0));
    Matrix<double> next = (times(edges, block) - middle * block) / half_width;
    for (int step = 1; step < degree; ++step, run.stopped()) {
        block = (2 / half_width) * (times(edges, next) - middle * next) - block;
        block.swap(next);
    }
    return next;
}

/// The `count` leading eigenvectors, as columns, of a matrix whose eigenvalues lie in [-1, 1].
inline Matrix<double> leading_eigenvectors(const std::vector<Edge>& edges, Index size, Index count,
                                           Random& random, Run& run) {
    constexpr int most_iterations = 100;
    constexpr Index spare_vectors = 8;
    Matrix<double> basis(std::min(size, count + spare_vectors), size);
    std::generate_n(basis.data(), basis.size(), [&] { return random.uniform(-1, 1); });
    for (int iteration = 1;; ++iteration) {
        orthonormalize(basis);
        const Eigen::VectorXd values = rotate_to_eigenvectors(edges, basis, run).reverse();
        Matrix<double> leading = basis.bottomRows(count).colwise().reverse().transpose();
        Matrix<double> residual = times(edges, leading);
        for (Index j = 0; j < count; ++j) residual.col(j) -= values[j] * leading.col(j);
        if (residual.norm() < 1e-7 || iteration == most_iterations ||
            (iteration > 2 && run.stopped()))
            return leading;
        basis = chebyshev_filter(edges, basis.transpose(),
                                 std::clamp(values.minCoeff(), -0.9, 1 - 1e-4), run)
                    .transpose();
    }
}

}  // namespace covey::ensemble
