#include "core/model/slice_arguments.h"

#include "core/base/text.h"

#include <unordered_set>

namespace stallview {
namespace {

struct JsonMember {
    std::string_view key; // with its quotes
    std::string_view text;
};

/// The members of a valid JSON object, as they are written.
std::vector<JsonMember> membersOf(std::string_view object) {
    std::vector<JsonMember> members;
    std::size_t start = 0;
    std::size_t keyEnd = 0;
    int depth = 0;
    for (std::size_t i = 0; i < object.size(); ++i) {
        const char c = object[i];
        if (c == '"') {
            const std::size_t opening = i;
            for (++i; i < object.size() && object[i] != '"'; ++i)
                i += object[i] == '\\' ? 1 : 0;
            if (start == 0) {
                start = opening;
                keyEnd = i + 1;
            }
        } else if (c == '{' || c == '[') {
            ++depth;
        } else if (((c == '}' || c == ']') && --depth == 0) || (c == ',' && depth == 1)) {
            if (start != 0)
                members.push_back({object.substr(start, keyEnd - start),
                                   trimmed(object.substr(start, i - start))});
            start = 0;
        }
    }
    return members;
}

std::string mergedObjects(std::string_view base, std::string_view over) {
    const std::vector<JsonMember> winners = membersOf(over);
    std::unordered_set<std::string_view> replaced;
    for (const JsonMember& member : winners)
        replaced.insert(member.key);
    std::string merged = "{";
    const auto append = [&](const JsonMember& member) {
        merged.append(merged.size() > 1 ? "," : "").append(member.text);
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
