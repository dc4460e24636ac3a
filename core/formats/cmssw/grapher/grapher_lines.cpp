#include "core/formats/cmssw/grapher/grapher_lines.h"

#include "core/base/text.h"
#include "core/formats/cmssw/assembly/step_labels.h"
#include "core/formats/cmssw/grapher/grapher_numbers.h"

#include <utility>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kPrintBytes = std::size_t{256} << 10;

char* put(char* out, std::string_view text) noexcept {
    return std::copy(text.begin(), text.end(), out);
}

} // namespace

void GrapherLines::add(const Step& step, Nanos waitingSince) {
    if (m_laidOut)
        return write(step, waitingSince);
    if (step.action == Action::Source && step.has(Step::Estimated) && step.has(Step::Finish)) {
        // No earlier event's end stands for the start of a stream's first read.
        m_sawEvent.resize(std::max<std::size_t>(m_sawEvent.size(), step.row + 1));
        if (std::exchange(m_sawEvent[step.row], 1) == 0)
            m_held.push_back({{step.time, step.row, 0, 0, Action::Source}});
    }
    m_held.push_back({step, waitingSince});
    if (m_log->kind == LogKind::StallMonitor && step.phase == Phase::GlobalBeginRun)
        layOut(step.row);
}

void GrapherLines::finish() {
    if (!m_laidOut)
        layOut({});
    m_print({m_buffer.data(), std::exchange(m_used, 0)});
}

void GrapherLines::layOut(std::optional<std::uint32_t> globalRow) {
    const bool tracer = m_log->kind == LogKind::Tracer;
    std::size_t rows = 0;
    std::size_t sourceStreams = 1;
    const auto widen = [&](std::string_view name) {
        m_nameWidth = std::max(m_nameWidth, characterCount(printable(name)));
    };
    std::string_view previous;
    for (const Line& line : m_held) {
        rows = std::max<std::size_t>(rows, line.step.row + 1);
        if (line.step.action == Action::Source)
            sourceStreams = std::max<std::size_t>(sourceStreams, line.step.row + 1);
        const std::string_view name = StepLabels::nameOf(m_log->modules, line.step);
        if (tracer && name.size() > m_nameWidth && name != std::exchange(previous, name))
            widen(name);
    }
    if (!tracer) {
        widen(kDelayedReadName);
        for (std::uint32_t module = 0; module < m_log->modules.size(); ++module)
            widen(m_log->modules[module].label);
        m_globalColumn =
            m_log->kind == LogKind::CompactTracer ? rows : globalRow.value_or(sourceStreams);
        rows = std::max(rows, m_globalColumn + 1);
    }
    addColumns(rows);
    m_laidOut = true;
    for (; !m_held.empty(); m_held.pop_front())
        write(m_held.front().step, m_held.front().waitingSince);
}

void GrapherLines::addColumns(std::size_t count) {
    while (m_running.size() < count) {
        m_running.push_back(0);
        m_digits += "0 ";
    }
}

const std::string& GrapherLines::headOf(const Step& step) {
    const std::size_t index = step.action == Action::Source ? 0
                              : step.action == Action::Read ? 1
                                                            : step.subject + std::size_t{2};
    if (index >= m_heads.size())
        m_heads.resize(index + 1);
    std::string& head = m_heads[index];
    if (head.empty()) {
        head = printable(StepLabels::nameOf(m_log->modules, step));
        head.append(m_nameWidth - std::min(m_nameWidth, characterCount(head)), ' ').append(": ");
    }
    return head;
}

char* GrapherLines::writeColumns(char* out, std::size_t column, bool star) const {
    if (m_wideColumns == 0) {
        char* const end = put(out, m_digits);
        if (star)
            out[2 * column] = '*';
        return end;
    }
    for (std::size_t i = 0; i < m_running.size(); ++i) {
        out = star && i == column ? put(out, "*")
                                  : std::to_chars(out, out + kNumberBytes, m_running[i]).ptr;
        *out++ = ' ';
    }
    return out;
}

void GrapherLines::write(const Step& step, Nanos waitingSince) {
    if (step.action == Action::Ready)
        return;
    const bool rowIsGiven = !step.has(Step::Global) || m_log->kind == LogKind::StallMonitor;
    const std::size_t column = rowIsGiven ? step.row : m_globalColumn;
    addColumns(column + 1);
    if (step.action == Action::Call || step.action == Action::Acquire) {
        const auto wide = [](std::int64_t count) { return count < 0 || count > 9 ? 1U : 0U; };
        std::int64_t& running = m_running[column];
        m_wideColumns -= wide(running);
        running += step.has(Step::Finish) ? -1 : 1;
        m_wideColumns += wide(running);
        m_digits[2 * column] = static_cast<char>('0' + running % 10);
    }

    const std::string& head = headOf(step);
    const std::size_t longest = head.size() + (m_running.size() + 4) * kNumberBytes;
    if (m_used >= kPrintBytes)
        m_print({m_buffer.data(), std::exchange(m_used, 0)});
    if (m_buffer.size() < kPrintBytes + longest)
        m_buffer.resize(kPrintBytes + longest);

    char* out = put(m_buffer.data() + m_used, head);
    *out++ = step.has(Step::Finish) ? '-' : '+';
    *out++ = ' ';
    out = writeColumns(out, column, step.action == Action::Source);
    out = writeShortestMilliseconds(put(out, " -- "), step.time - m_log->origin.value_or(0));
    *out++ = ' ';
    out = std::to_chars(out, out + kNumberBytes, column).ptr;
    *out++ = ' ';
    if (waitingSince != WaitTracker::kNoWait) {
        *out++ = ' ';
        out = writeRoundedMilliseconds(out, step.time - waitingSince);
        if (step.time - waitingSince > kStallThreshold)
            out = put(out, " STALLED");
    }
    *out++ = '\n';
    m_used = static_cast<std::size_t>(out - m_buffer.data());
}

} // namespace stallview::cmssw
