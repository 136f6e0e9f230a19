// CFA, the firefly algorithm (Algorithm 6). Every move is kept, even a worse one.
#pragma once

#include <covey/methods/medoids/swarm.hpp>

namespace covey::medoids {

class Fireflies {
public:
    static constexpr const char* name = "firefly";

    explicit Fireflies(Swarm& swarm) : swarm_(swarm) {}

    void iterate() {
        attraction();
        move_brightest();
    }

private:
    void attraction() {
        for (Individual& firefly : swarm_.members) {
            for (const Individual& other : swarm_.members) {
                if (swarm_.better(other, firefly)) firefly = swarm_.update(other);
            }
        }
    }

    void move_brightest() {
        Individual& brightest = *std::ranges::min_element(
            swarm_.members, [&](const auto& a, const auto& b) { return swarm_.better(a, b); });
        brightest = swarm_.update(brightest);
    }

    Swarm& swarm_;
};

}  // namespace covey::medoids

template <>
struct covey::Listed<covey::medoids::Swarms, 1> {
    using type = medoids::Fireflies;
};
