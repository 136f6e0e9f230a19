#include "binding.hpp"

namespace covey::bindings {
namespace {

/// `bar` is borrowed, so that copies of the control need no GIL; the binding keeps it alive.
Control make_control(int threads, double max_time, py::handle bar) {
    const auto on_progress = [bar](double fraction) {
        const py::gil_scoped_acquire held;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        if (!bar.is_none()) bar(fraction);
        return true;
    };
    return {.threads = threads, .max_time = max_time, .on_progress = on_progress};
}

}  // namespace
}  // namespace covey::bindings

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): expands the name before pybind11 pastes it.
#define COVEY_DEFINE_MODULE(name, variable) PYBIND11_MODULE(name, variable)

COVEY_DEFINE_MODULE(COVEY_MODULE, module) {
    using namespace covey::bindings;
    py::class_<covey::Control>(module, "Control", py::module_local())
        .def(py::init(&make_control), "threads"_a, "max_time"_a, "bar"_a, py::keep_alive<1, 4>());
    module.def("release_threads", &covey::release_threads);
    module.def("default_threads", &covey::default_threads);
    for (const Section* section = Section::first; section != nullptr; section = section->next) {
        section->define(module);
    }
}
