// CABC, the artificial bee colony (Algorithm 5). The members are the food sources.
#pragma once

#include <covey/methods/medoids/swarm.hpp>

namespace covey::medoids {

class BeeColony {
public:
    static constexpr const char* name = "bee";

    explicit BeeColony(Swarm& swarm) : swarm_(swarm), failures_(swarm.size()) {}

    void iterate() {
        employed_phase();
        onlooker_phase();
        scout_phase();
    }

private:
    /// The paper states no limit; this is its number of sources.
    static constexpr int limit = 10;

    void visit(Index source) {
        const Individual nearby = swarm_.update(swarm_.members[source]);
        if (swarm_.better(nearby, swarm_.members[source])) {
            swarm_.members[source] = nearby;
            failures_[source] = 0;
        } else {
            ++failures_[source];
        }
    }

    void employed_phase() {
        for (Index source = 0; source < swarm_.size(); ++source) visit(source);
    }

    void onlooker_phase() {
        std::vector<double> totals;
        double total = 0;
        for (const Individual& source : swarm_.members)
            totals.push_back(total += swarm_.appeal(source));
        for (Index bee = 0; bee < swarm_.size(); ++bee) visit(swarm_.random.draw(totals));
    }

    void scout_phase() {
        for (Index source = 0; source < swarm_.size(); ++source) {
            if (failures_[source] < limit) continue;
            swarm_.members[source] = swarm_.scout();
            failures_[source] = 0;
        }
    }

    Swarm& swarm_;
    std::vector<int> failures_;
};

}  // namespace covey::medoids

template <>
struct covey::Listed<covey::medoids::Swarms, 0> {
    using type = medoids::BeeColony;
};
