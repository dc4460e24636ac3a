#include "core/model/slice_arguments.h"

#include "core/base/json_members.h"

#include <unordered_set>

namespace stallview {
namespace {

std::string mergedObjects(std::string_view base, std::string_view over) {
    const std::vector<JsonMember> winners = membersOf(over);
    std::unordered_set<std::string_view> replaced;
    for (const JsonMember& member : winners)
        replaced.insert(member.key);
    std::string merged = "{";
    const auto append = [&](const JsonMember& member) {
        merged.append(merged.size() > 1 ? ",\"" : "\"")
            .append(member.key)
            .append("\":")
            .append(member.value);
    };
    for (const JsonMember& member : membersOf(base)) {
        if (!replaced.contains(member.key))
            append(member);
    }
    std::for_each(winners.begin(), winners.end(), append);
    return merged + "}";
}

} // namespace

SliceArguments::SliceArguments(const Trace& trace)
    : m_trace(&trace), m_readers(trace.sources.size()) {}

std::string_view SliceArguments::json(LaneId lane, const Slice& slice) {
    const SourceId source = m_trace->lanes[lane].source;
    const auto& store = m_trace->sources[source].arguments;
    if (!store || (slice.arguments == 0 && slice.endArguments == 0))
        return {};
    if (!m_readers[source])
        m_readers[source] = store->reader();
    ArgumentReader& reader = *m_readers[source];
    if (slice.arguments == 0 || slice.endArguments == 0)
        return reader.json(slice.arguments + slice.endArguments);
    const std::string base(reader.json(slice.arguments));
    m_merged = mergedObjects(base, reader.json(slice.endArguments));
    return m_merged;
}

} // namespace stallview
