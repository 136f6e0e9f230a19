#include <covey/support/run.hpp>

#include <stdexcept>
#include <vector>

#include "check.hpp"

TEST_CASE("parallel_for runs each task once, also after a stop") {
    covey::Run run({.threads = 3, .max_time = 0});
    std::vector<int> visits(1000);
    run.parallel_for(1000, [&](covey::Index task, int) { ++visits[task]; });
    CHECK(run.stopped());
    CHECK(visits == std::vector<int>(1000, 1));
}

TEST_CASE("an exception in a worker reaches the caller") {
    covey::Run run({.threads = 3});
    const auto fail_once = [](covey::Index task, int) {
        if (task == 57) throw std::out_of_range("task 57");
    };
    CHECK_THROWS_AS(run.parallel_for(100, fail_once), std::out_of_range);
}

TEST_CASE("the callback can stop a run") {
    covey::Run run({.on_progress = [](double) { return false; }});
    CHECK(run.stopped());
}
