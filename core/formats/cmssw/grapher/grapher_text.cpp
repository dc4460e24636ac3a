#include "core/formats/cmssw/grapher/grapher_text.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/formats/cmssw/assembly/step_labels.h"
#include "core/formats/cmssw/grapher/grapher_numbers.h"

#include <bit>
#include <fmt/format.h>
#include <numeric>

namespace stallview::cmssw {
namespace {

/// As Python's json module quotes valid UTF-8: in ASCII alone.
std::string asciiJsonString(std::string_view text) {
    std::string out = "\"";
    const auto escape = [&](std::uint32_t unit) { out += fmt::format("\\u{:04x}", unit); };
    for (std::size_t i = 0; i < text.size();) {
        const auto lead = static_cast<unsigned char>(text[i++]);
        const int ones = std::countl_one(lead);
        std::uint32_t code = lead & (0xffU >> ones);
        for (int more = 1; more < ones; ++more)
            code = code << 6 | (static_cast<unsigned char>(text[i++]) & 0x3fU);
        if (const std::size_t at = std::string_view("\"\\\b\f\r\t").find(static_cast<char>(lead));
            at != std::string_view::npos) {
            out += {'\\', "\"\\bfrt"[at]};
        } else if (code > 0xffff) {
            escape(0xd800 + ((code - 0x10000) >> 10));
            escape(0xdc00 + (code & 0x3ff));
        } else if (code < ' ' || code > '~') {
            escape(code);
        } else {
            out += static_cast<char>(code);
        }
    }
    return out + '"';
}

} // namespace

void GrapherText::NamedDurations::add(std::string_view name, Nanos duration) {
    auto place = places.find(name);
    if (place == places.end()) {
        place = places.emplace(name, lists.size()).first;
        lists.emplace_back(name, std::vector<Nanos>());
    }
    lists[place->second].second.push_back(duration);
}

GrapherText::GrapherText(const LogInfo& log, GrapherLines::Print printLines, bool keepTimings)
    : m_log(&log), m_keepTimings(keepTimings) {
    if (printLines)
        m_lines.emplace(log, std::move(printLines));
}

void GrapherText::add(std::span<const Step> steps) {
    const Nanos origin = m_log->origin.value_or(0);
    for (const Step& step : steps) {
        if (step.has(Step::Extra) || step.action == Action::Span || step.action == Action::Get)
            continue;
        const Nanos since = m_waits.advance(step, origin);
        if (since != WaitTracker::kNoWait && step.time - since > kStallThreshold)
            m_stalls.add(StepLabels::nameOf(m_log->modules, step), step.time - since);
        if (m_lines)
            m_lines->add(step, since);
        if (m_keepTimings && step.action == Action::Call && step.phase == Phase::Event &&
            step.slot == 0)
            time(step);
    }
}

void GrapherText::time(const Step& step) {
    const std::uint64_t key = std::uint64_t{step.row} << 32 | step.subject;
    if (!step.has(Step::Finish))
        m_starts[key] = step.time;
    else if (const auto start = m_starts.extract(key))
        m_timings.add(m_log->modules[step.subject].label, step.time - start.mapped());
}

void GrapherText::finish() {
    if (m_lines)
        m_lines->finish();
}

std::string GrapherText::stallTable() const {
    struct TableRow {
        std::string name;
        Nanos total = 0;
        std::vector<Nanos> stalls;
    };
    const auto padded = [](const std::string& name, std::size_t width) {
        return name + std::string(width - characterCount(name), ' ');
    };
    const std::string title = "Stalled Module";
    std::size_t width = title.size();
    std::vector<TableRow> rows;
    for (const auto& [name, stalls] : m_stalls.lists) {
        rows.push_back({printable(name),
                        std::accumulate(stalls.begin(), stalls.end(), Nanos{0}, saturatingAdd),
                        stalls});
        std::sort(rows.back().stalls.begin(), rows.back().stalls.end(), std::greater<>());
        width = std::max(width, characterCount(rows.back().name));
    }
    stableSort(rows, [](const TableRow& a, const TableRow& b) { return a.total > b.total; });

    std::string text = padded(title, width) + " Tot Stall Time  Stall Times\n";
    for (const TableRow& row : rows) {
        text += fmt::format("{}: {:14} ", padded(row.name, width), roundedMilliseconds(row.total));
        for (std::size_t i = 0; i < row.stalls.size(); ++i)
            text.append(i == 0 ? "" : ", ").append(roundedMilliseconds(row.stalls[i]));
        text += '\n';
    }
    return text;
}

std::string GrapherText::timingsJson() const {
    std::string json = "{";
    for (const auto& [name, durations] : m_timings.lists) {
        json.append(json.size() == 1 ? "\n    " : ",\n    ").append(asciiJsonString(name)) += ": [";
        for (std::size_t i = 0; i < durations.size(); ++i)
            json.append(i == 0 ? "\n        " : ",\n        ")
                .append(shortestMilliseconds(durations[i]));
        json += "\n    ]";
    }
    return json + (m_timings.lists.empty() ? "}" : "\n}");
}

} // namespace stallview::cmssw
