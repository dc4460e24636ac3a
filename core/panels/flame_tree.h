#pragma once

#include "core/model/panel.h"

#include <unordered_map>

namespace stallview {

/// Call stacks merged by the names of their frames, with a weight on each. Names are numbers here,
/// so that trees can be filled side by side and merged.
class FlameTree {
public:
    using Node = std::uint32_t;
    using Name = std::uint32_t;
    static constexpr Node kRoot = 0;
    /// Deeper frames count towards their ancestor at this depth.
    static constexpr std::uint32_t kDeepest = 200;

    /// The slice that adds most to a node.
    struct Example {
        Nanos weight = -1;
        SliceId slice = 0;
    };

    /// Returns the node for `name` under `parent`, which is made on first use.
    [[nodiscard]] Node child(Node parent, Name name);
    /// Changes the weight of a node itself. One that ends up negative counts as zero.
    void addWeight(Node node, Nanos weight) noexcept {
        m_nodes[node].self = saturatingAdd(m_nodes[node].self, weight);
    }
    void offerExample(Node node, Example example) noexcept {
        if (example.weight > m_nodes[node].example.weight)
            m_nodes[node].example = example;
    }
    /// Adds weight to a node, and offers `slice` as an example of it and of its ancestors.
    void charge(Node node, Nanos weight, SliceId slice) noexcept;

    void merge(const FlameTree& other);
    /// Returns the same stacks from their innermost frame outward.
    [[nodiscard]] FlameTree bottomUp(const Job& job) const;

    struct Frame {
        Name name = 0;
        std::uint32_t depth = 0;
        Nanos total = 0;
        SliceId example = 0;
    };
    /// Returns the nodes that have weight, depth first, with the heaviest of siblings first.
    [[nodiscard]] std::vector<Frame> frames() const;

private:
    struct Entry {
        Node parent = kRoot;
        Name name = 0;
        std::uint32_t depth = 0;
        Nanos self = 0;
        Example example;
    };

    std::vector<Entry> m_nodes{Entry{}}; // a parent comes before its children
    std::unordered_map<std::uint64_t, Node> m_children;
};

} // namespace stallview
