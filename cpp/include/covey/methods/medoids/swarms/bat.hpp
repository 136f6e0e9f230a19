// CNBA, the novel bat algorithm (Algorithm 7). The paper states none of its constants.
#pragma once

#include <covey/methods/medoids/swarm.hpp>

namespace covey::medoids {

class Bats {
public:
    static constexpr const char* name = "bat";

    explicit Bats(Swarm& swarm) : swarm_(swarm), record_(swarm.best()), calls_(swarm.size()) {
        for (Call& call : calls_) {
            call.loudness = swarm.random.uniform(1, 2);
            call.pulse_rate = call.first_rate = swarm.random.uniform();
        }
    }

    void iterate() {
        for (Index bat = 0; bat < swarm_.size(); ++bat) hunt(bat);
        renew_calls_if_stalled();
    }

private:
    struct Call {
        double loudness;
        double pulse_rate;
        double first_rate;
    };
    static constexpr double decay = 0.9;
    static constexpr int patience = 10;

    const Individual& select_habitat(Index bat) {
        Random& random = swarm_.random;
        if (!random.chance(random.uniform(0.6, 0.9))) return swarm_.members[bat];
        return random.chance(0.5) ? swarm_.best() : swarm_.members[random.below(swarm_.size())];
    }

    void hunt(Index bat) {
        Call& call = calls_[bat];
        Individual parent = select_habitat(bat);
        if (swarm_.random.chance(call.pulse_rate)) parent = swarm_.best();
        const Individual candidate = swarm_.update(parent);
        if (!swarm_.better(candidate, swarm_.members[bat]) || !swarm_.random.chance(call.loudness))
            return;
        swarm_.members[bat] = candidate;
        call.loudness *= decay;
        call.pulse_rate =
            call.first_rate * (1 - std::exp(-decay * static_cast<double>(swarm_.iteration())));
    }

    void renew_calls_if_stalled() {
        stalled_ = swarm_.better(swarm_.best(), record_) ? 0 : stalled_ + 1;
        record_ = swarm_.best();
        if (stalled_ < patience) return;
        stalled_ = 0;
        for (Call& call : calls_) {
            call.loudness = swarm_.random.uniform(1, 2);
            call.pulse_rate = swarm_.random.uniform(0.85, 0.9);
        }
    }

    Swarm& swarm_;
    Individual record_;
    std::vector<Call> calls_;
    int stalled_ = 0;
};

}  // namespace covey::medoids

template <>
struct covey::Listed<covey::medoids::Swarms, 2> {
    using type = medoids::Bats;
};
