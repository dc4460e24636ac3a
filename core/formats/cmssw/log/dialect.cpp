#include "core/formats/cmssw/log/dialect.h"

#include "core/formats/cmssw/log/lines.h"

namespace stallview::cmssw {
namespace {

struct Transition {
    std::string_view legendName;
    Phase phase;
    int compactCode;
    std::optional<int> monitorCode;
};

constexpr Transition kTransitions[] = {
    {"Event", Phase::Event, 0, 0},
    {"clearEvent", Phase::ClearEvent, -1, {}},
    {"streamBeginLumi", Phase::StreamBeginLumi, 2, 1},
    {"streamEndLumi", Phase::StreamEndLumi, -2, -1},
    {"globalBeginLumi", Phase::GlobalBeginLumi, 3, 2},
    {"globalEndLumi", Phase::GlobalEndLumi, -3, -2},
    {"globalWriteLumi", Phase::WriteLumi, -4, {}},
    {"streamBeginRun", Phase::StreamBeginRun, 5, 3},
    {"streamEndRun", Phase::StreamEndRun, -5, -3},
    {"globalBeginRun", Phase::GlobalBeginRun, 6, 4},
    {"globalEndRun", Phase::GlobalEndRun, -6, -4},
    {"globalWriteRun", Phase::WriteRun, -7, {}},
    {"accessInputProcessBlock", Phase::ProcessBlock, 8, {}},
    {"beginProcessBlock", Phase::ProcessBlock, 9, {}},
    {"endProcessBlock", Phase::ProcessBlock, -9, {}},
    {"writeProcessBlock", Phase::ProcessBlock, -10, {}},
    {"openFile", Phase::OpenFile, 10, {}},
    {"beginStream", Phase::BeginStream, 11, {}},
    {"endStream", Phase::EndStream, -11, {}},
    {"beginJob", Phase::BeginJob, 12, {}},
    {"endJob", Phase::EndJob, -12, {}},
    {"esSync", Phase::EventSetupSync, 13, {}},
    {"esSyncEnqueue", Phase::Ignored, 14, {}},
    {"getNextTransition", Phase::NextTransition, 15, {}},
    {"construction", Phase::Construction, 16, {}},
    {"destruction", Phase::Destruction, -16, {}},
    {"startTracing", Phase::Ignored, 17, {}},
};
constexpr int kMonitorEventSetupCode = 5;

bool looksLikeTracer(std::string_view line) {
    const std::size_t at = std::min(line.find(" starting: "), line.find(" finished: "));
    if (at == std::string_view::npos)
        return false;
    // A quote means that this is some other file's string. The job may choose its own indent.
    const std::string_view before = line.substr(0, at);
    return !holds(before, "\"") && (before.ends_with("++") || holds(line, "' id = "));
}

} // namespace

std::string_view logKindName(LogKind kind) noexcept {
    if (kind == LogKind::StallMonitor)
        return "StallMonitor";
    return kind == LogKind::Tracer ? "Tracer" : "compact Tracer";
}

bool looksLikeRecord(std::string_view line) {
    const std::string_view letter = takeWord(line);
    return letter.size() == 1 && isLetter(letter[0]) && !line.empty() &&
           line.find_first_not_of("0123456789- \t") == std::string_view::npos;
}

bool startsHeader(std::string_view line) noexcept {
    if (!takePrefix(line, "# Transition") && !takePrefix(line, "# Step"))
        return false;
    const std::string_view next = takeWord(line);
    return next.empty() || next == "Symbol";
}

bool DialectFinder::feed(std::string_view lines) {
    while (!lines.empty()) {
        const std::size_t before = lines.size();
        if (feedLine(takeLine(lines)))
            return true;
        m_offset += before - lines.size();
    }
    return false;
}

bool DialectFinder::feedLine(std::string_view line) {
    if (!m_headerAt && line.starts_with('#') &&
        (startsHeader(line) || holds(line, "Time since begin")))
        m_headerAt = m_offset;
    if (m_headerAt) {
        if (line.starts_with("#M") || looksLikeRecord(line)) {
            m_kind = m_kind.value_or(LogKind::StallMonitor);
            return true;
        }
        if (line.starts_with('#'))
            feedLegend(line);
        return false;
    }
    m_oldWording = line.starts_with("++ constructing source:") ||
                   line.starts_with("++ ModuleBeginJob") || line.starts_with("++ Job started");
    if (m_oldWording || looksLikeTracer(line))
        m_kind = LogKind::Tracer;
    return m_kind.has_value();
}

void DialectFinder::feedLegend(std::string_view line) {
    if (holds(line, "preSourceTransition") || holds(line, "begin of cmsRun"))
        m_kind = LogKind::CompactTracer;
    else if (!m_kind && (holds(line, "Time since beginJob") || holds(line, "Symbol")))
        m_kind = LogKind::StallMonitor;
    m_hasTransitions |= line.starts_with("# Transition");
    m_logsAllocations |= holds(line, "allocs");
    m_hasEventSetup |= holds(line, "eventSetupCall");
    if (holds(line, "preModuleTransition"))
        m_hasCallIds = holds(line, "Call ID");

    const std::size_t space = line.find_last_of(" \t");
    if (space == std::string_view::npos)
        return;
    const auto code = wholeNumber<std::int64_t>(line.substr(space + 1));
    if (!code || *code < -Dialect::kHighestCode || *code > Dialect::kHighestCode)
        return;
    // The transitions that releases have added are all phases of the start-up.
    Phase phase = Phase::StartUp;
    for (const Transition& transition : kTransitions) {
        if (transition.legendName == trimmed(line.substr(1, space)))
            phase = transition.phase;
    }
    m_legend.emplace_back(*code, phase);
    if (phase == Phase::StartUp)
        m_startUpNames[*code] = validUtf8(trimmed(line.substr(1, space)));
}

std::optional<Dialect> DialectFinder::result() const {
    if (!m_kind)
        return {};
    Dialect dialect{*m_kind, kMicrosecond, m_hasTransitions, m_hasCallIds, m_oldWording};
    dialect.startUpNames = m_startUpNames;
    dialect.logsAllocations = m_logsAllocations;
    dialect.phases.fill(Phase::Unknown);
    const auto define = [&](std::int64_t code, Phase phase) {
        dialect.phases[code + Dialect::kHighestCode] = phase;
    };
    if (*m_kind == LogKind::CompactTracer) {
        for (const Transition& transition : kTransitions)
            define(transition.compactCode, transition.phase);
        for (const auto& [code, phase] : m_legend)
            define(code, phase);
    } else if (*m_kind == LogKind::StallMonitor) {
        for (const Transition& transition : kTransitions) {
            if (transition.monitorCode)
                define(*transition.monitorCode, transition.phase);
        }
        define(kMonitorEventSetupCode, Phase::EventSetup);
        // The legend says "(ms)" in every generation, so only its shape dates the log.
        if (!m_hasEventSetup)
            dialect.unit = m_hasTransitions ? std::nullopt : std::optional(kMillisecond);
    } else {
        dialect.unit = 1;
    }
    return dialect;
}

} // namespace stallview::cmssw
