// Lists of types that grow by including a header. They cost nothing until they are visited.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace covey {

/// A header enters its type in a list by specialising this, with a `type`, at a free place.
template <class List, int Place>
struct Listed {};

/// Calls `visit(T{})`, where `T::type` is each type of the list. Use it only after the list's
/// header.
template <class List, int Place = 0, class Visit>
void for_each_listed(Visit visit) {
    constexpr int places = 32;
    if constexpr (requires { typename Listed<List, Place>::type; }) visit(Listed<List, Place>{});
    if constexpr (Place + 1 < places) for_each_listed<List, Place + 1>(visit);
}

/// The entry of that `name`; `what` names the entries in the error.
template <class Entries>
const auto& find_named(const Entries& entries, std::string_view name, const char* what) {
    for (const auto& entry : entries) {
        if (entry.name == name) return entry;
    }
    throw std::invalid_argument("there is no " + std::string(what) + " named " + std::string(name));
}

}  // namespace covey
