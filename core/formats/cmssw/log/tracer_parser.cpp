// The Tracer service's lines, among the rest of a job's messages.
#include "core/formats/cmssw/log/chunk.h"
#include "core/formats/cmssw/log/lines.h"
#include "core/formats/cmssw/log/tracer_stamp.h"
#include "core/model/trace.h"

#include <functional>

namespace stallview::cmssw {
namespace {

struct Phrase {
    std::string_view words;
    Action action;
    Phase phase;
    std::uint8_t flags = Step::Extra;
};

/// The first match counts, so a phrase comes before any that it starts with.
constexpr Phrase kPhrases[] = {
    {"processing event for module:", Action::Call, Phase::Event, 0},
    {"prefetching before processing event for module:", Action::Ready, Phase::Event, 0},
    {"processing event acquire for module:", Action::Acquire, Phase::Event, 0},
    {"event delayed read from source:", Action::Read, Phase::Event, 0},
    {"processing event :", Action::Span, Phase::Event, 0},
    {"delayed processing event for module:", Action::Get, Phase::Event},
    {"processing esmodule:", Action::Call, Phase::EventSetup, Step::Extra | Step::EsModule},
    {"source event", Action::Source, Phase::Event, Step::Extra | Step::Global},
    {"source lumi", Action::Source, Phase::GlobalBeginLumi},
    {"source run", Action::Source, Phase::GlobalBeginRun},
    {"constructing source:", Action::Source, Phase::Construction},
    {"begin run for module:", Action::Call, Phase::StreamBeginRun},
    {"begin lumi for module:", Action::Call, Phase::StreamBeginLumi},
    {"end lumi for module:", Action::Call, Phase::StreamEndLumi},
    {"end run for module:", Action::Call, Phase::StreamEndRun},
    {"begin stream for module:", Action::Call, Phase::BeginStream},
    {"end stream for module:", Action::Call, Phase::EndStream},
    {"global begin run for module:", Action::Call, Phase::GlobalBeginRun},
    {"global begin lumi for module:", Action::Call, Phase::GlobalBeginLumi},
    {"global end lumi for module:", Action::Call, Phase::GlobalEndLumi},
    {"global end run for module:", Action::Call, Phase::GlobalEndRun},
    {"write lumi for module:", Action::Call, Phase::WriteLumi},
    {"write run for module:", Action::Call, Phase::WriteRun},
    {"begin process block for module:", Action::Call, Phase::ProcessBlock},
    {"access input process block for module:", Action::Call, Phase::ProcessBlock},
    {"end process block for module:", Action::Call, Phase::ProcessBlock},
    {"write process block for module:", Action::Call, Phase::ProcessBlock},
    {"constructing module with", Action::Call, Phase::Construction},
    {"begin job for module with", Action::Call, Phase::BeginJob},
    {"end job for module with", Action::Call, Phase::EndJob},
    {"destructing module with", Action::Call, Phase::Destruction},
    {"begin run:", Action::Span, Phase::StreamBeginRun},
    {"begin lumi:", Action::Span, Phase::StreamBeginLumi},
    {"end lumi:", Action::Span, Phase::StreamEndLumi},
    {"end run:", Action::Span, Phase::StreamEndRun},
    {"global begin run", Action::Span, Phase::GlobalBeginRun},
    {"global begin lumi:", Action::Span, Phase::GlobalBeginLumi},
    {"global end lumi:", Action::Span, Phase::GlobalEndLumi},
    {"global end run", Action::Span, Phase::GlobalEndRun},
    {"global write lumi:", Action::Span, Phase::WriteLumi},
    {"global write run", Action::Span, Phase::WriteRun},
};

std::string_view after(std::string_view text, std::string_view mark) {
    const std::size_t at = text.find(mark);
    return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

/// The number after `mark`, if it is a whole word.
template <class Number>
bool numberAfter(std::string_view text, std::string_view mark, Number& number) {
    text = after(text, mark);
    return takeNumber(text, number) && (text.empty() || text[0] == ' ' || text[0] == ':');
}

std::uint32_t hashOf(std::string_view text) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
}

bool readModule(std::string_view details, Step& step, Chunk& chunk) {
    details = after(details, "'");
    if (!holds(details, "'"))
        return false;
    ModuleName name{0, takeUntil(details, '\'')};
    if (step.has(Step::EsModule)) {
        details = after(details, "type = ");
        const std::string_view type = details.substr(0, details.find(" in record"));
        if (type.size() == details.size())
            return false;
        if (name.label.empty())
            name.label = type;
        step.slot = hashOf(details);
    } else if (!numberAfter(details, "id = ", name.id)) {
        return false;
    }
    step.subject = static_cast<std::uint32_t>(chunk.names.size());
    chunk.names.push_back(name);
    return true;
}

bool readSpan(std::string_view details, Step& step, Chunk& chunk) {
    EventId id;
    // A global run transition gives its number bare.
    if (!holds(details, "time =") ||
        (!numberAfter(details, "run = ", id.run) && !numberAfter(details, " ", id.run)))
        return false;
    if ((holds(details, "lumi = ") && !numberAfter(details, "lumi = ", id.lumi)) ||
        (step.phase == Phase::Event && !numberAfter(details, "event = ", id.event)))
        return false;
    if (step.has(Step::Global))
        step.slot = id.run * 65599 + id.lumi;
    step.subject = static_cast<std::uint32_t>(chunk.events.size());
    chunk.events.push_back(id);
    return true;
}

class TracerLineParser {
public:
    explicit TracerLineParser(Chunk& chunk) : m_chunk(&chunk) {}

    void parse(std::string_view line) {
        m_line = line;
        for (std::size_t colon = line.find(": "); colon != std::string_view::npos;
             colon = line.find(": ", colon + 1)) {
            const std::string_view before = line.substr(0, colon);
            const std::string_view rest = line.substr(colon + 2);
            if (before.ends_with(" starting") || before.ends_with(" finished"))
                return parseStep(before, rest);
            if (before.ends_with(" preallocate"))
                return parseStreamCount(rest);
        }
        if (line.starts_with("setting # threads "))
            remark(Remark::Kind::ThreadCount);
        else if (holds(line, "MessageLogger: dropped waiting message count"))
            remark(Remark::Kind::DroppedLines);
    }

private:
    void remark(Remark::Kind kind) {
        m_chunk->remarks.push_back({kind, m_chunk->lineCount, m_chunk->steps.size(), m_line});
    }

    bool setStream(Step& step, std::string_view text, std::string_view mark) {
        std::uint64_t stream = 0;
        const bool found = numberAfter(text, mark, stream);
        if (!found || stream >= kMaxLanes - 1) {
            remark(found ? Remark::Kind::HugeStream : Remark::Kind::Malformed);
            return false;
        }
        step.row = static_cast<std::uint32_t>(stream);
        return true;
    }

    void parseStreamCount(std::string_view details) {
        Step step{0, 0, 0, 0, Action::StreamCount, Phase::BeginJob, Step::Global | Step::Extra};
        if (details.ends_with(" streams") && setStream(step, details, "sections, "))
            m_chunk->steps.push_back(step);
    }

    void parseStep(std::string_view before, std::string_view text) {
        const auto* phrase =
            std::find_if(std::begin(kPhrases), std::end(kPhrases),
                         [&](const Phrase& p) { return text.starts_with(p.words); });
        const bool finish = before.ends_with('d');
        if (finish && text == "end job")
            return remark(Remark::Kind::JobEnd);
        if (phrase == std::end(kPhrases) || (phrase->action == Action::Ready && !finish))
            return;
        if (before != m_stampText) {
            m_stamp = findStamp(before);
            m_stampText = before;
        }
        // The Tracer writes some process-block lines without a stamp, whatever its settings.
        if (!m_stamp && phrase->phase == Phase::ProcessBlock)
            return;
        if (!m_stamp)
            return remark(Remark::Kind::NoStamp);
        if (m_stamp->zone != m_zone) {
            m_zone = m_stamp->zone;
            m_chunk->remarks.push_back(
                {Remark::Kind::Zone, m_chunk->lineCount, m_chunk->steps.size(), *m_zone});
        }

        Step step{m_stamp->time, 0, 0, 0, phrase->action, phrase->phase, phrase->flags};
        step.flags |= (finish ? Step::Finish : 0) | (isOnStream(step.phase) ? 0 : Step::Global);
        const std::string_view details = text.substr(phrase->words.size());
        if (!step.has(Step::Global) && !setStream(step, details, "stream = "))
            return;
        if ((step.namesModule() && !readModule(details, step, *m_chunk)) ||
            (step.action == Action::Span && !readSpan(details, step, *m_chunk)))
            return remark(Remark::Kind::Malformed);
        add(step);
    }

    /// The source's own lines name no stream, so the gap between two events stands for the read.
    void add(const Step& step) {
        if (step.action != Action::Span || step.phase != Phase::Event)
            return m_chunk->steps.push_back(step);
        Step gap{step.time, step.row, 0, 0, Action::Source, Phase::Event, Step::Estimated};
        if (step.has(Step::Finish)) {
            m_chunk->steps.insert(m_chunk->steps.end(), {step, gap});
        } else {
            gap.flags |= Step::Finish;
            m_chunk->steps.insert(m_chunk->steps.end(), {gap, step});
        }
    }

    Chunk* m_chunk;
    std::string_view m_line;
    std::string_view m_stampText;
    std::optional<Stamp> m_stamp;
    std::optional<std::string_view> m_zone;
};

} // namespace

void parseTracerText(Chunk& chunk) {
    TracerLineParser parser(chunk);
    for (std::string_view rest = chunk.text; !rest.empty(); ++chunk.lineCount)
        parser.parse(takeLine(rest));
}

} // namespace stallview::cmssw
