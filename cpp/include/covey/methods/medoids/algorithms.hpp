// The swarms that can be chosen by name. To add one, write its file and list it here.
#pragma once

#include <covey/methods/medoids/swarms/bat.hpp>
#include <covey/methods/medoids/swarms/bee.hpp>
#include <covey/methods/medoids/swarms/firefly.hpp>

namespace covey::medoids {

struct Algorithm {
    std::string_view name;
    void (*fly)(Swarm&);
};

template <class Rules>
void fly(Swarm& swarm) {
    Rules rules(swarm);
    while (swarm.next_iteration()) rules.iterate();
}

template <class... Rules>
inline constexpr std::array list_algorithms{Algorithm{Rules::name, &fly<Rules>}...};

inline constexpr auto algorithms = list_algorithms<BeeColony, Fireflies, Bats>;

}  // namespace covey::medoids
