// StallMonitor and compact Tracer files: each record is a letter and some integers.
#include "core/base/digit_run.h"
#include "core/formats/cmssw/log/chunk.h"
#include "core/formats/cmssw/log/lines.h"
#include "core/formats/cmssw/log/monitor_shapes.h"
#include "core/model/trace.h"

namespace stallview::cmssw {
namespace {

/// Empty when the record is good.
using Fault = std::optional<Remark::Kind>;

struct Record {
    static constexpr std::size_t kMaxFields = 8;

    char letter = 0;
    std::size_t count = 0;
    std::array<std::int64_t, kMaxFields> fields{};

    [[nodiscard]] char upperLetter() const noexcept { return static_cast<char>(letter & ~0x20); }
    [[nodiscard]] std::uint8_t finishFlag() const noexcept { return (letter >> 5) & Step::Finish; }
    [[nodiscard]] std::int64_t time() const noexcept { return fields[count - 1]; }
};

constexpr std::int64_t kLatestRecordTime = kTimeLimit / kMicrosecond;

/// Splits a line as CMSSW writes nearly all of them: short unsigned numbers, one space apart.
/// Returns the start of the next line, or null for any other line.
inline const char* splitPlainLine(const char* at, Record& record) noexcept {
    record.letter = *at++;
    std::size_t count = 0;
    while (*at == ' ' && count < Record::kMaxFields) {
        const DigitRun first(++at);
        if (first.length() == 0)
            return nullptr;
        std::uint64_t value = first.value();
        at += first.length();
        if (first.length() == DigitRun::kLongest) {
            const DigitRun rest(at);
            value = rest.appendedTo(value);
            at += rest.length();
        }
        record.fields[count++] = static_cast<std::int64_t>(value);
    }
    record.count = count;
    if (*at == '\r')
        ++at;
    return *at == '\n' && count > 0 && isLetter(record.letter) ? at + 1 : nullptr;
}

bool splitAnyLine(std::string_view line, Record& record) {
    const std::string_view letter = takeWord(line);
    if (letter.size() != 1 || !isLetter(letter[0]))
        return false;
    record.letter = letter[0];
    for (record.count = 0; !line.empty(); ++record.count) {
        const std::string_view word = takeWord(line);
        std::optional<std::int64_t> value = wholeNumber<std::int64_t>(word);
        // An event number takes all 64 bits. As any other field it is then negative, and refused.
        if (const auto large = wholeNumber<std::uint64_t>(word))
            value = static_cast<std::int64_t>(*large);
        if (!value || record.count == Record::kMaxFields)
            return false;
        record.fields[record.count] = *value;
    }
    return record.count > 0;
}

constexpr bool fitsId(std::int64_t value) noexcept {
    return static_cast<std::uint64_t>(value) <= UINT32_MAX;
}

inline Fault setRow(Step& step, std::int64_t stream) noexcept {
    if (static_cast<std::uint64_t>(stream) >= kMaxLanes - 1)
        return stream < 0 ? Remark::Kind::Malformed : Remark::Kind::HugeStream;
    step.row = static_cast<std::uint32_t>(stream);
    return {};
}

bool setEvent(Step& step, Chunk& chunk, std::int64_t run, std::int64_t lumi, std::int64_t event) {
    if (!fitsId(run) || !fitsId(lumi))
        return false;
    step.subject = static_cast<std::uint32_t>(chunk.events.size());
    chunk.events.push_back({static_cast<std::uint32_t>(run), static_cast<std::uint32_t>(lumi),
                            static_cast<std::uint64_t>(event)});
    return true;
}

/// Fills `step` where it lies: copying one that was just written field by field stalls the CPU.
inline Fault readMonitorStep(const Dialect& dialect, const Record& record, Step& step,
                             Chunk& chunk) {
    const auto& fields = record.fields;
    MonitorShape shape = kMonitorShapes[static_cast<unsigned char>(record.letter)];
    if (record.count != shape.fields) {
        if (shape.fields == 0)
            return Remark::Kind::UnknownLetter;
        if (dialect.hasTransitions || record.upperLetter() != 'M' || record.count != 3)
            return Remark::Kind::Malformed;
        shape.phaseField = 0;
    }
    step.time = record.time();
    step.action = shape.action;
    step.flags = shape.flags;
    if (const std::int64_t code = fields[shape.phaseField] * (shape.phaseField != 0); code != 0) {
        step.phase = dialect.phase(code);
        if (step.phase == Phase::Unknown)
            return Remark::Kind::Malformed;
        if (!isOnStream(step.phase))
            step.flags |= Step::Global;
    }
    if (const Fault fault = setRow(step, fields[0]))
        return fault;
    if (step.namesModule()) {
        if (!fitsId(fields[1]))
            return Remark::Kind::Malformed;
        step.subject = static_cast<std::uint32_t>(fields[1]);
    } else if (step.action == Action::Span) {
        if (!setEvent(step, chunk, fields[1], fields[2], shape.phaseField ? 0 : fields[3]))
            return Remark::Kind::Malformed;
        if (step.has(Step::Global))
            step.slot = static_cast<std::uint32_t>(fields[1] * 65599 + fields[2]);
    }
    return {};
}

/// How many fields a compact record has, or 0 for an unknown letter.
std::size_t compactFieldCount(const Dialect& dialect, const Record& record) {
    const std::size_t callIds = dialect.hasCallIds ? 2 : 0;
    switch (record.upperLetter()) {
    case 'F':
        return 6;
    case 'S':
        return record.count == 2 && dialect.phase(record.fields[0]) == Phase::NextTransition ? 2
                                                                                             : 3;
    case 'P':
    case 'A':
    case 'M':
    case 'R':
    case 'D':
        return 5 + callIds;
    case 'Q':
    case 'N':
    case 'B':
        return 6 + callIds;
    default:
        return 0;
    }
}

Fault addCompactStep(const Dialect& dialect, const Record& record, Chunk& chunk) {
    const auto& fields = record.fields;
    const std::size_t expected = compactFieldCount(dialect, record);
    if (expected == 0)
        return Remark::Kind::UnknownLetter;
    Step step{record.time(), 0, 0, 0, Action::Call, dialect.phase(fields[0]), record.finishFlag()};
    if (record.count != expected || step.phase == Phase::Unknown)
        return Remark::Kind::Malformed;
    // As in StallMonitor, only a module that is ready for an event can stall.
    const char letter = record.upperLetter();
    if (step.phase == Phase::Ignored || letter == 'Q' ||
        (letter == 'P' && (!step.has(Step::Finish) || step.phase != Phase::Event)))
        return {};

    const auto index = static_cast<std::uint32_t>(record.count > 2 ? fields[1] : 0);
    if (letter == 'N' || letter == 'B') {
        step.phase = Phase::EventSetup;
        step.flags |= Step::EsModule;
    }
    if (!isOnStream(step.phase)) {
        step.flags |= Step::Global;
        step.slot = index;
    } else if (const Fault fault = setRow(step, fields[1])) {
        return fault;
    }
    if (step.phase != Phase::Event && step.phase != Phase::EventSetup && !isBoundary(step.phase))
        step.flags |= Step::Extra;

    if (letter == 'F') {
        step.action = Action::Span;
        if (step.phase == Phase::StartUp)
            step.slot = static_cast<std::uint32_t>(fields[0]);
        if (!setEvent(step, chunk, fields[2], fields[3], fields[4]))
            return Remark::Kind::Malformed;
    } else if (letter == 'S') {
        step.action = Action::Source;
        if (step.phase != Phase::Event)
            step.flags |= Step::Extra;
    } else {
        if (!fitsId(fields[2]))
            return Remark::Kind::Malformed;
        step.subject = static_cast<std::uint32_t>(fields[2]);
        const auto call = [&](std::size_t field) {
            return dialect.hasCallIds ? static_cast<std::uint32_t>(fields[field]) : 0;
        };
        if (step.has(Step::EsModule))
            step.slot = (index * 4099 + static_cast<std::uint32_t>(fields[3])) * 257 + call(4);
        else
            step.slot += call(3) << 16;
        step.action = letter == 'P'                    ? Action::Ready
                      : letter == 'R'                  ? Action::Read
                      : letter == 'D'                  ? Action::Get
                      : letter == 'A' || letter == 'B' ? Action::Acquire
                                                       : Action::Call;
    }
    chunk.steps.push_back(step);
    return {};
}

} // namespace

void parseRecords(const Dialect& dialect, Chunk& chunk) {
    const std::size_t size = chunk.text.size();
    chunk.text.append(ModuleLines::kPadding, '\0');
    const char* at = chunk.text.data();
    const char* const end = at + size;
    const bool compact = dialect.kind == LogKind::CompactTracer;

    Record record;
    std::size_t line = 0;
    for (; at < end; ++line) {
        if (!compact) {
            const std::size_t before = chunk.steps.size();
            at = chunk.moduleLines.read(at, chunk.steps);
            line += chunk.steps.size() - before;
            if (at == end)
                break;
        }
        const char* const start = at;
        Fault fault;
        at = splitPlainLine(start, record);
        if (at == nullptr) [[unlikely]] {
            std::string_view rest(start, end);
            const std::string_view text = takeLine(rest);
            at = rest.data();
            if (text.empty())
                continue;
            if (text.starts_with('#'))
                fault = Remark::Kind::Comment;
            else if (!splitAnyLine(text, record))
                fault = Remark::Kind::Malformed;
        }
        if (!fault) {
            if (record.time() < 0 || record.time() > kLatestRecordTime)
                fault = Remark::Kind::Malformed;
            else if (compact)
                fault = addCompactStep(dialect, record, chunk);
            else if (fault = readMonitorStep(dialect, record, chunk.steps.emplace_back(), chunk);
                     fault)
                chunk.steps.pop_back();
        }
        if (fault) [[unlikely]]
            chunk.remarks.push_back({*fault, line, chunk.steps.size(), trimmed({start, at})});
    }
    chunk.lineCount = line;
}

} // namespace stallview::cmssw
