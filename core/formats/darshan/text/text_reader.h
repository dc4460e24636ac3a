#pragma once

#include "core/formats/darshan/records/log.h"
#include "core/formats/darshan/text/text_lines.h"

namespace stallview::darshan {

[[nodiscard]] bool isParserText(std::string_view head);

/// Reads what darshan-parser and darshan-dxt-parser print, or both one after the other.
class TextReader {
public:
    TextReader(Log& log, Diagnostics& diagnostics) : m_log(log), m_diagnostics(diagnostics) {}

    /// Whole lines, but the last of the file may lack its newline.
    void read(std::string_view lines);
    /// Throws Error if the text held nothing of a log.
    void finish();

private:
    void readLine(std::string_view line, bool terminated);
    void readComment(std::string_view comment);
    void readJobField(std::string_view key, std::string_view value);
    void readModuleEntry(std::string_view name, std::string_view description);
    void readDxtHeading(std::string_view heading);
    bool readCounter(const CounterLine& line);
    bool readSegment(const SegmentLine& line);
    void finishRecord();
    void finishDxtBlock();
    void warnOfMissingModules();
    void warn(std::string_view message, std::string_view example);

    Log& m_log;
    Diagnostics& m_diagnostics;
    std::uint64_t m_lineNumber = 0;
    int m_headers = 0;
    bool m_started = false;  ///< what comes before is other output
    bool m_otherJob = false; ///< the rest belongs to another log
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
