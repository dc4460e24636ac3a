#include "core/panels/flame_tree.h"

#include <algorithm>

namespace stallview {

FlameTree::Node FlameTree::child(Node parent, Name name) {
    const std::uint32_t depth = m_nodes[parent].depth;
    if (depth == kDeepest)
        return parent;
    const auto [place, isNew] = m_children.try_emplace(std::uint64_t{parent} << 32 | name,
                                                       static_cast<Node>(m_nodes.size()));
    if (isNew)
        m_nodes.push_back({parent, name, depth + 1});
    return place->second;
}

void FlameTree::charge(Node node, Nanos weight, SliceId slice) noexcept {
    addWeight(node, weight);
    for (; node != kRoot && weight > m_nodes[node].example.weight; node = m_nodes[node].parent)
        m_nodes[node].example = {weight, slice};
}

void FlameTree::merge(const FlameTree& other) {
    std::vector<Node> own(other.m_nodes.size(), kRoot);
    for (std::size_t i = 1; i < own.size(); ++i) {
        const Entry& entry = other.m_nodes[i];
        own[i] = child(own[entry.parent], entry.name);
        addWeight(own[i], entry.self);
        offerExample(own[i], entry.example);
    }
}

FlameTree FlameTree::bottomUp(const Job& job) const {
    FlameTree inverted;
    for (Node leaf = 1; leaf < m_nodes.size(); ++leaf) {
        if (leaf % 1024 == 0)
            job.checkpoint();
        if (m_nodes[leaf].self <= 0)
            continue;
        Node node = kRoot;
        for (Node caller = leaf; caller != kRoot; caller = m_nodes[caller].parent) {
            node = inverted.child(node, m_nodes[caller].name);
            inverted.offerExample(node, {m_nodes[leaf].self, m_nodes[caller].example.slice});
        }
        inverted.addWeight(node, m_nodes[leaf].self);
    }
    return inverted;
}

std::vector<FlameTree::Frame> FlameTree::frames() const {
    std::vector<Nanos> totals(m_nodes.size());
    std::vector<std::vector<Node>> children(m_nodes.size());
    for (auto node = static_cast<Node>(m_nodes.size() - 1); node != kRoot; --node) {
        const Node parent = m_nodes[node].parent;
        totals[node] = saturatingAdd(totals[node], std::max<Nanos>(0, m_nodes[node].self));
        totals[parent] = saturatingAdd(totals[parent], totals[node]);
        if (totals[node] > 0)
            children[parent].push_back(node);
    }
    std::vector<Frame> all;
    for (std::vector<Node> pending{kRoot}; !pending.empty();) {
        const Node node = pending.back();
        pending.pop_back();
        const Entry& entry = m_nodes[node];
        if (node != kRoot)
            all.push_back({entry.name, entry.depth - 1, totals[node], entry.example.slice});
        // The last one is taken first.
        std::sort(children[node].begin(), children[node].end(), [&](Node a, Node b) {
            return std::pair(totals[a], m_nodes[b].name) < std::pair(totals[b], m_nodes[a].name);
        });
        pending.insert(pending.end(), children[node].begin(), children[node].end());
    }
    return all;
}

} // namespace stallview
