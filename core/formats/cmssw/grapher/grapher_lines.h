#pragma once

#include "core/formats/cmssw/log/step_reader.h"
#include "core/formats/cmssw/log/wait_tracker.h"

#include <deque>

namespace stallview::cmssw {

/// The ASCII graph of edmStreamStallGrapher.py: a line for each start and finish, with how many
/// modules then run on each row.
class GrapherLines {
public:
    using Print = std::function<void(std::string_view)>;

    /// `log` must outlive this. `print` gets large pieces.
    GrapherLines(const LogInfo& log, Print print) : m_log(&log), m_print(std::move(print)) {}

    /// Lines wait until the log has shown how wide they are, at worst until finish().
    void add(const Step& step, Nanos waitingSince);
    void finish();

private:
    struct Line {
        Step step;
        Nanos waitingSince = WaitTracker::kNoWait;
    };

    void layOut(std::optional<std::uint32_t> globalRow);
    void addColumns(std::size_t count);
    void write(const Step& step, Nanos waitingSince);
    char* writeColumns(char* out, std::size_t column, bool star) const;
    const std::string& headOf(const Step& step);

    const LogInfo* m_log;
    Print m_print;
    std::deque<Line> m_held;
    std::vector<char> m_sawEvent; // by stream
    bool m_laidOut = false;
    std::size_t m_nameWidth = 0;
    std::size_t m_globalColumn = 0;
    std::vector<std::string> m_heads; // padded names: the source's two, then each module's
    std::vector<std::int64_t> m_running;
    std::string m_digits; // m_running as text, good while each is a single digit
    std::size_t m_wideColumns = 0;
    std::string m_buffer;
    std::size_t m_used = 0;
};

} // namespace stallview::cmssw
