#include "core/formats/cmssw/assembly/event_table.h"

#include "core/formats/cmssw/log/lines.h"

#include <fmt/format.h>

namespace stallview::cmssw {
namespace {

class EventTableReader final : public ArgumentReader {
public:
    explicit EventTableReader(const EventTable& table) : m_table(&table) {}

    std::string_view json(ArgumentRef ref) override {
        if (ref == m_ref)
            return m_json;
        m_ref = ref;
        m_json.clear();
        m_json += '{';
        const EventTable::Entry entry = (*m_table)[ref];
        if (entry.id.run != 0)
            append("run", entry.id.run);
        if (entry.id.lumi != 0)
            append("lumi", entry.id.lumi);
        if (entry.id.event != 0)
            append("event", entry.id.event);
        if (entry.moduleId)
            append("module_id", *entry.moduleId);
        if (entry.requester) {
            m_json += m_json.size() > 1 ? ",\"module\":" : "\"module\":";
            appendJsonString(m_json, m_table->moduleLabel(*entry.requester));
        }
        return m_json += '}';
    }

private:
    void append(std::string_view key, std::uint64_t number) {
        m_json.append(m_json.size() > 1 ? ",\"" : "\"").append(key).append("\":");
        m_json += fmt::format_int(number).c_str();
    }

    const EventTable* m_table;
    ArgumentRef m_ref = 0;
    std::string m_json;
};

} // namespace

ArgumentRef EventTable::add(const Entry& entry) {
    m_entries.append(entry);
    return static_cast<ArgumentRef>(m_entries.size());
}

void EventTable::setId(ArgumentRef ref, EventId id) {
    Entry entry = m_entries[ref - 1];
    entry.id = id;
    m_entries.replace(ref - 1, entry);
}

EventTable::Entry EventTable::operator[](ArgumentRef ref) const noexcept {
    return ref == 0 ? Entry() : m_entries[ref - 1];
}

std::unique_ptr<ArgumentReader> EventTable::reader() const {
    return std::make_unique<EventTableReader>(*this);
}

EventId eventIdIn(std::string_view json) {
    const auto read = [&](std::string_view key, auto& number) {
        if (const std::size_t at = json.find(key); at != std::string_view::npos) {
            std::string_view rest = trimmed(json.substr(at + key.size()));
            takeNumber(rest, number);
        }
    };
    EventId id;
    read("\"run\":", id.run);
    read("\"lumi\":", id.lumi);
    read("\"event\":", id.event);
    return id;
}

std::string_view requesterIn(std::string_view json) {
    constexpr std::string_view kKey = "\"module\":";
    const std::size_t at = json.find(kKey);
    if (at == std::string_view::npos)
        return {};
    // The framework allows only letters and digits in a label, so it has no escapes.
    std::string_view rest = trimmed(json.substr(at + kKey.size()));
    return takePrefix(rest, "\"") ? takeUntil(rest, '"') : std::string_view();
}

} // namespace stallview::cmssw
