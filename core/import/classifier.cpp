#include "core/import/classifier.h"

#include "core/base/pattern.h"

#include <cassert>
#include <deque>
#include <mutex>
#include <re2/re2.h>

namespace stallview {
namespace {

/// A table's pattern, compiled at its first use, since a trace needs few of them.
class LazyPattern {
public:
    explicit LazyPattern(std::string_view text) : m_text(text) {}

    /// An empty pattern matches everything.
    [[nodiscard]] bool matches(std::string_view text) const {
        return m_text.empty() || RE2::FullMatch({text.data(), text.size()}, expression());
    }
    /// Fills in the groups that `form` names from `text`, which matches.
    [[nodiscard]] std::string rewrite(std::string_view text, std::string_view form) const {
        std::string result;
        RE2::Extract({text.data(), text.size()}, expression(), {form.data(), form.size()}, &result);
        return result;
    }

private:
    const RE2& expression() const {
        std::call_once(m_compiled, [this] {
            RE2::Options options;
            options.set_dot_nl(true);
            m_expression.emplace(re2::StringPiece(m_text.data(), m_text.size()), options);
            assert(m_expression->ok());
        });
        return *m_expression;
    }

    std::string_view m_text;
    mutable std::once_flag m_compiled;
    mutable std::optional<RE2> m_expression;
};

struct CompiledSliceRule {
    explicit CompiledSliceRule(const SliceRule& source) : rule(source), names(source.names) {}
    const SliceRule& rule;
    LazyPattern names;
};

struct CompiledLaneRule {
    explicit CompiledLaneRule(const LaneRule& source)
        : rule(source), process(source.process), thread(source.thread) {}
    const LaneRule& rule;
    LazyPattern process;
    LazyPattern thread;
};

struct CompiledTables {
    CompiledTables() {
        for (const Producer& producer : allProducers()) {
            signatures.emplace_back(producer.signature);
            for (const SliceRule& rule : producer.slices)
                slices.emplace_back(rule);
            for (const LaneRule& rule : producer.lanes)
                lanes.emplace_back(rule);
        }
        for (const SliceRule& rule : kernelRules())
            kernels.emplace_back(rule);
    }

    std::deque<LazyPattern> signatures;
    std::deque<CompiledSliceRule> slices;
    std::deque<CompiledSliceRule> kernels;
    std::deque<CompiledLaneRule> lanes;
};

const CompiledTables& compiledTables() {
    static const CompiledTables tables;
    return tables;
}

bool listsCategory(std::string_view list, std::string_view category) {
    for (std::size_t start = 0; start <= list.size();) {
        const std::size_t end = std::min(list.find('|', start), list.size());
        if (list.substr(start, end - start) == category)
            return true;
        start = end + 1;
    }
    return list == "*";
}

bool matchesAny(const std::vector<std::string>& patterns, std::string_view name) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [name](const std::string& each) { return matchesWildcards(each, name); });
}

} // namespace

SliceMeaning Classifier::slice(std::string_view name, std::string_view category,
                               BatchLabel::Use use) {
    const auto& rules = compiledTables().slices;
    auto applicable = m_rulesOfCategory.find(category);
    if (applicable == m_rulesOfCategory.end()) {
        applicable = m_rulesOfCategory.try_emplace(std::string(category)).first;
        for (std::size_t i = 0; i < rules.size(); ++i) {
            if (listsCategory(rules[i].rule.categories, category))
                applicable->second.push_back(i);
        }
    }
    SliceMeaning meaning;
    const auto first = std::find_if(applicable->second.begin(), applicable->second.end(),
                                    [&](std::size_t i) { return rules[i].names.matches(name); });
    if (first != applicable->second.end()) {
        const SliceRule& rule = rules[*first].rule;
        meaning = {rule.state, rule.role, rule.lane};
    }
    // From version 19 on, clang writes its includes as async events.
    if (use == BatchLabel::Use::Async)
        return {state::Async, meaning.role == SliceRole::Header ? meaning.role : SliceRole::None};
    if (isDeviceWork(meaning.state))
        return deviceWork(name, use == BatchLabel::Use::Collective ? state::Communication
                                                                   : meaning.state);
    if (use == BatchLabel::Use::Step)
        return {state::Span, SliceRole::Step};
    if (matchesAny(m_overrides.communication, name))
        return {state::Waiting, SliceRole::Collective};
    if (m_overrides.waits && matchesAny(*m_overrides.waits, name)) {
        meaning.state = state::Waiting;
        if (meaning.role == SliceRole::FrameworkCode)
            meaning.role = SliceRole::None;
    } else if (m_overrides.waits && meaning.state == state::Waiting) {
        meaning.state = state::Running;
    }
    return meaning;
}

SliceMeaning Classifier::deviceWork(std::string_view name, StateId usual) const {
    if (usual == state::Communication || matchesAny(m_overrides.communication, name))
        return {state::Communication};
    for (const CompiledSliceRule& kernel : compiledTables().kernels) {
        if ((usual == state::Compute || kernel.rule.state == usual) && kernel.names.matches(name))
            return {kernel.rule.state, kernel.rule.role};
    }
    return {usual};
}

std::optional<LaneMeaning> meaningOfLane(std::string_view process, std::string_view thread) {
    for (const CompiledLaneRule& lane : compiledTables().lanes) {
        if (lane.process.matches(process) && lane.thread.matches(thread)) {
            const bool isDevice = lane.rule.role == LaneRole::Device;
            return {{lane.rule.role,
                     isDevice ? lane.process.rewrite(process, lane.rule.device) : "",
                     lane.rule.work}};
        }
    }
    return {};
}

const Producer* producerWith(const std::vector<std::string_view>& signs) {
    const std::span<const Producer> producers = allProducers();
    for (std::size_t i = 0; i < producers.size(); ++i) {
        const auto matches = [&](std::string_view sign) {
            return compiledTables().signatures[i].matches(sign);
        };
        if (!producers[i].signature.empty() && std::any_of(signs.begin(), signs.end(), matches))
            return &producers[i];
    }
    return nullptr;
}

const Producer* producerOf(const Source& source) {
    for (const auto& [key, value] : source.meta) {
        const auto* name = key == kProducerKey ? std::get_if<std::string>(&value) : nullptr;
        for (const Producer& producer : allProducers()) {
            if (name != nullptr && producer.name == *name)
                return &producer;
        }
    }
    return nullptr;
}

} // namespace stallview
