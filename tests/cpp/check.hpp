// The few test macros that the suite needs, named as in doctest. Neither doctest nor Catch2 can be
// installed with pip on every supported Python, and `pytest` must run these tests after pip alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace check {

struct Case {
    Case(const char* file, const char* name, void (*body)()) noexcept
        : file(file), name(name), body(body), next(std::exchange(first, this)) {}

    const char* file;
    const char* name;
    void (*body)();
    const Case* next;
    static inline const Case* first = nullptr;
};

inline void expect(bool holds, const char* text, int line) {
    if (!holds) throw std::runtime_error("line " + std::to_string(line) + ": " + text);
}

inline bool near(double a, double b, double relative = 1e-9) {
    return std::abs(a - b) <= relative * std::max(std::abs(a), std::abs(b));
}

template <class Error, class Action>
bool throws(Action action) {
    try {
        action();
    } catch (const Error&) {
        return true;
    }
    return false;
}

}  // namespace check

#define CHECK_JOIN(a, b) a##b
#define CHECK_CASE(name, id)                                                               \
    static void CHECK_JOIN(body_, id)();                                                   \
    static const check::Case CHECK_JOIN(case_, id)(__FILE__, name, CHECK_JOIN(body_, id)); \
    static void CHECK_JOIN(body_, id)()
#define TEST_CASE(name) CHECK_CASE(name, __COUNTER__)
#define CHECK(...) check::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_THROWS_AS(expression, Error) CHECK(check::throws<Error>([&] { (void)(expression); }))
