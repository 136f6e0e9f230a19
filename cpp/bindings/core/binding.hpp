// What every binding file shares: registration, and arrays to and from NumPy.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <covey/support/matrix.hpp>
#include <covey/support/run.hpp>

namespace covey::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

/// A file adds its functions to the module by defining one `Section` at namespace scope.
struct Section {
    using Define = void (*)(py::module_&);
    explicit Section(Define define) noexcept : define(define), next(std::exchange(first, this)) {}

    Define define;
    const Section* next;
    static inline const Section* first = nullptr;
};

/// A C-ordered array; an argument of another type or layout is copied.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using OptionalWeights = std::optional<Array<double>>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
    return {array.data(), static_cast<std::size_t>(array.size())};
}

inline Weights weights_of(const OptionalWeights& weights) {
    return weights ? span_of(*weights) : Weights{};
}

template <class T>
MatrixView<T> view_of(const Array<T>& array) {
    if (array.ndim() != 2) throw std::invalid_argument("expected a two-dimensional array");
    return {array.data(), array.shape(0), array.shape(1)};
}

/// Calls `use` with a float view of float32 data and a double view of anything else.
template <class Use>
auto with_matrix(const py::array& array, Use use) {
    if (py::isinstance<py::array_t<float>>(array)) return use(view_of(Array<float>(array)));
    return use(view_of(Array<double>(array)));
}

template <class Work>
auto without_gil(Work work) {
    const py::gil_scoped_release released;
    return work();
}

/// Hands a vector's or matrix's memory to NumPy without a copy.
template <class Owner>
py::array adopt(Owner owner, std::vector<py::ssize_t> shape) {
    auto* kept = new Owner(std::move(owner));
    const py::capsule keeper(kept, [](void* held) { delete static_cast<Owner*>(held); });
    return py::array(std::move(shape), kept->data(), keeper);
}

template <class T>
py::array to_numpy(std::vector<T> values) {
    const auto size = std::ssize(values);
    return adopt(std::move(values), {size});
}

template <class T>
py::array to_numpy(Matrix<T> matrix) {
    std::vector<py::ssize_t> shape{matrix.rows(), matrix.cols()};
    return adopt(std::move(matrix), std::move(shape));
}

inline py::array mask_to_numpy(Mask mask) { return to_numpy(std::move(mask)).view("bool"); }

}  // namespace covey::bindings
