// Threads, the time limit and the progress callback of one call. All threading is here.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <covey/support/function_ref.hpp>
#include <covey/support/matrix.hpp>

namespace covey {

struct Control {
    /// 0 takes OpenMP's current limit. The count never changes a result.
    int threads = 0;
    /// Seconds after which the best result so far is finished and returned.
    double max_time = infinity;
    /// Called on the caller's thread about 20 times a second with the share of the work done.
    /// Returning false acts like `max_time`; an exception ends the call and reaches the caller.
    std::function<bool(double)> on_progress = {};
};

inline int default_threads() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

/// Ends the calling thread's idle workers. Call it before `fork()`: libgomp's child would
/// otherwise wait for workers that it does not have.
inline void release_threads() {
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
}

class Run {
public:
    explicit Run(Control control = {}) : control_(std::move(control)) {
        require(control_.threads >= 0, "the number of threads must not be negative");
        require(control_.max_time >= 0, "max_time must not be negative");
        if (control_.threads == 0) control_.threads = default_threads();
    }

    /// How many threads the next `parallel_for` may use: 1 inside another one.
    [[nodiscard]] int threads() const {
#ifdef _OPENMP
        return omp_in_parallel() != 0 ? 1 : control_.threads;
#else
        return 1;
#endif
    }

    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }

    [[nodiscard]] double max_time() const { return control_.max_time; }

    /// Notes the share of the work that is done. The bar never moves back.
    void report(double fraction) {
        if (on_own_thread()) fraction_ = std::clamp(fraction, fraction_, 1.0);
    }

    /// Whether a search should finish with what it has. Any thread may ask.
    bool stopped() {
        if (failed_.load(std::memory_order_relaxed)) throw Abandoned{};
        const double now = seconds();
        if (now >= control_.max_time) stopped_ = true;
        if (on_own_thread() && now >= next_call_ && control_.on_progress) {
            next_call_ = now + seconds_between_calls;
            if (!control_.on_progress(std::max(fraction_, std::min(1.0, now / max_time())))) {
                stopped_ = true;
            }
        }
        return stopped_;
    }

    /// Runs `body(task, worker)` for each task, with `worker < threads()`. Every task runs even
    /// after a stop. The callback is served between tasks, so keep each well under a second.
    void parallel_for(Index tasks, FunctionRef<void(Index, int)> body) {
        const auto workers = static_cast<int>(std::min<Index>(threads(), tasks));
        if (workers > 1) {
            spread(tasks, workers, body);
            return;
        }
        for (Index task = 0; task < tasks; ++task) {
            if (task > 0) stopped();
            body(task, 0);
        }
    }

    /// Runs `body(begin, end, worker)` over 0 .. count in fixed blocks.
    void for_blocks(Index count, Index block, FunctionRef<void(Index, Index, int)> body) {
        parallel_for((count + block - 1) / block, [&](Index task, int worker) {
            body(task * block, std::min(count, (task + 1) * block), worker);
        });
    }

    /// Adds up `part(begin, end)` over fixed blocks in a fixed order.
    double sum_blocks(Index count, Index block, FunctionRef<double(Index, Index)> part) {
        std::vector<double> parts((count + block - 1) / block);
        for_blocks(count, block,
                   [&](Index begin, Index end, int) { parts[begin / block] = part(begin, end); });
        double total = 0;
        for (const double value : parts) total += value;
        return total;
    }

private:
    using Clock = std::chrono::steady_clock;
    /// Unwinds the other workers once one has failed.
    struct Abandoned : std::exception {};
    static constexpr double seconds_between_calls = 0.05;

    [[nodiscard]] bool on_own_thread() const { return std::this_thread::get_id() == owner_; }

    void spread(Index tasks, [[maybe_unused]] int workers, FunctionRef<void(Index, int)> body) {
        std::atomic<Index> next_task = 0;
        std::exception_ptr failure;
        const auto work = [&](int worker) {
            try {
                for (Index task = next_task++; task < tasks; task = next_task++) {
                    stopped();
                    body(task, worker);
                }
            } catch (...) {
                if (!failed_.exchange(true)) failure = std::current_exception();
            }
        };
#ifdef _OPENMP
#pragma omp parallel num_threads(workers)
        work(omp_get_thread_num());
#else
        work(0);
#endif
        if (failed_.exchange(false)) std::rethrow_exception(failure);
    }

    Control control_;
    Clock::time_point start_ = Clock::now();
    std::thread::id owner_ = std::this_thread::get_id();
    double fraction_ = 0;
    double next_call_ = 0;
    std::atomic<bool> stopped_ = false;
    std::atomic<bool> failed_ = false;
};

inline constexpr Index most_rows_per_task = 4096;

/// Rows per task so that a task of `cost` operations a row outweighs its scheduling, yet ends
/// within milliseconds. A multiple of 64, and independent of the thread count.
inline Index rows_per_task(Index cost) {
    constexpr Index operations_per_task = Index{1} << 19;
    return std::clamp<Index>(operations_per_task / std::max<Index>(cost, 1) / 64 * 64, 64,
                             most_rows_per_task);
}

}  // namespace covey
