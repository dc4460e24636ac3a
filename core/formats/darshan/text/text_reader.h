#pragma once

#include "core/formats/darshan/records/log.h"
#include "core/formats/darshan/text/text_lines.h"

namespace stallview::darshan {

/// Reads one log from what darshan-parser or darshan-dxt-parser prints, or both.
class TextReader {
public:
    TextReader(Log& log, Diagnostics& diagnostics) : m_log(log), m_diagnostics(diagnostics) {}

    /// `terminated` is false for a last line that has no newline, and so may be cut.
    void readLine(std::string_view line, std::uint64_t number, bool terminated);
    void finish();

    [[nodiscard]] bool sawCounters() const noexcept { return m_sawCounters; }
    [[nodiscard]] bool sawDxt() const noexcept { return m_sawDxt; }

private:
    void readComment(std::string_view comment);
    void readJobField(std::string_view key, std::string_view value);
    void readModuleEntry(std::string_view name, std::string_view description);
    void readDxtHeading(std::string_view heading);
    bool readCounter(const CounterLine& line);
    bool readSegment(const SegmentLine& line);
    void finishRecord();
    void finishDxtBlock();
    void warnOfMissingModules();
    void warn(Trouble trouble, std::string_view example);

    Log& m_log;
    Diagnostics& m_diagnostics;
    std::uint64_t m_lineNumber = 0;
    int m_headers = 0;
    bool m_sawCounters = false;
    bool m_sawDxt = false;

    std::array<std::optional<RecordAppender>, kModuleCount> m_appenders;
    Module* m_module = nullptr; ///< of the record being read
    RecordKey m_record;

    DxtRecord m_block;             ///< as the headings describe it
    Module* m_dxtModule = nullptr; ///< whose last record is this block's
    bool m_inBlock = false;
    std::optional<std::uint64_t> m_segmentsAnnounced;
    std::uint64_t m_segmentsSeen = 0;
};

} // namespace stallview::darshan
