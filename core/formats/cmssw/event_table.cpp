#include "core/formats/cmssw/event_table.h"

#include "core/formats/cmssw/lines.h"

#include <fmt/format.h>
#include <utility>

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
    if (m_lastPage.size() == kPageEntries)
        m_fullPages.push_back(std::make_shared<const Page>(std::exchange(m_lastPage, {})));
    m_lastPage.push_back(entry);
    return static_cast<ArgumentRef>(m_fullPages.size() * kPageEntries + m_lastPage.size());
}

void EventTable::setId(ArgumentRef ref, EventId id) {
    const std::size_t page = (ref - 1) / kPageEntries;
    const std::size_t place = (ref - 1) % kPageEntries;
    if (page == m_fullPages.size()) {
        m_lastPage[place].id = id;
        return;
    }
    auto changed = std::make_shared<Page>(*m_fullPages[page]); // a snapshot may be reading it
    (*changed)[place].id = id;
    m_fullPages[page] = std::move(changed);
}

EventTable::Entry EventTable::operator[](ArgumentRef ref) const noexcept {
    if (ref == 0)
        return {};
    const std::size_t page = (ref - 1) / kPageEntries;
    return (page == m_fullPages.size() ? m_lastPage : *m_fullPages[page])[(ref - 1) % kPageEntries];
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

} // namespace stallview::cmssw
