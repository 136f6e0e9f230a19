// The tabu list and the elite list.
#pragma once

#include <deque>

#include <covey/support/random.hpp>

namespace covey::tabu {

/// The last accepted partitions. Real-valued centres never repeat exactly, but partitions do.
class TabuList {
public:
    explicit TabuList(Index size) : size_(size) {}

    /// A hash that ignores how the clusters are numbered.
    static std::uint64_t key_of(const Labels& labels, Index clusters) {
        std::vector<std::uint64_t> members(clusters);
        for (std::size_t i = 0; i < labels.size(); ++i) members[labels[i]] += mix_bits(i + 1);
        std::uint64_t key = 0;
        for (const std::uint64_t cluster : members) key += mix_bits(cluster);
        return key;
    }

    [[nodiscard]] bool contains(std::uint64_t key) const {
        return std::ranges::find(keys_, key) != keys_.end();
    }

    void enter(std::uint64_t key) {
        keys_.push_back(key);
        if (std::ssize(keys_) > size_) keys_.pop_front();
    }

private:
    Index size_;
    std::deque<std::uint64_t> keys_;
};

/// The best solutions with distinct sums of squares, best first.
class EliteList {
public:
    explicit EliteList(Index size) : size_(size) {}

    [[nodiscard]] bool empty() const { return members_.empty(); }
    [[nodiscard]] const Matrix<double>& draw(Random& random) const {
        return members_[random.below(std::ssize(members_))].centers;
    }

    void enter(const Matrix<double>& centers, double inertia) {
        const auto place =
            std::ranges::lower_bound(members_, inertia * (1 - 1e-10), {}, &Member::inertia);
        if (place != members_.end() && place->inertia <= inertia * (1 + 1e-10)) return;
        members_.insert(place, {centers, inertia});
        if (std::ssize(members_) > size_) members_.pop_back();
    }

private:
    struct Member {
        Matrix<double> centers;
        double inertia;
    };
    Index size_;
    std::vector<Member> members_;
};

}  // namespace covey::tabu
