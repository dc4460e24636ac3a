#pragma once

#include "core/base/error.h"
#include "core/formats/answers.h"
#include "core/formats/darshan/darshan_format.h"
#include "core/formats/darshan/simulation/simulation.h"
#include "tests/support/traces.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::test {

inline TracePtr readDarshan(std::string bytes, const ReadOptions& options = {},
                            const Job& job = {}) {
    return std::make_shared<const Trace>(
        readBytes(darshanFormat(), std::move(bytes), options, job));
}

inline const darshan::Log& logIn(const TracePtr& trace) {
    return *darshan::logsOf(*trace).front().log;
}

inline std::string cellText(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return std::to_string(*integer);
    if (const auto* real = std::get_if<double>(&value))
        return fmt::format("{:.6f}", *real);
    const auto* text = std::get_if<std::string>(&value);
    return text ? *text : "NULL";
}

inline SqlTable darshanTable(const TracePtr& trace, std::string_view name) {
    for (SqlTable& table : darshanFormat().tables(trace))
        if (table.name == name)
            return std::move(table);
    throw Error(fmt::format("no table {}", name));
}

/// A line for each row, with the named columns between spaces.
inline std::string tableText(const TracePtr& trace, std::string_view name,
                             std::string_view columns) {
    const SqlTable table = darshanTable(trace, name);
    const std::vector<std::string> wanted = darshan::expandNames(columns);
    std::string text;
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        for (const std::string& column : wanted) {
            const auto at = std::find(table.columns.begin(), table.columns.end(), column);
            text += cellText(table.cell(row, at - table.columns.begin())) + " ";
        }
        text.back() = '\n';
    }
    return text;
}

inline std::string warningsOf(const TracePtr& trace) {
    std::string text;
    for (const Diagnostic& diagnostic : trace->diagnostics.all())
        if (diagnostic.severity == Diagnostic::Severity::Warning)
            text += diagnostic.summary() + "\n";
    return text;
}

inline std::string diagnosticKeys(const TracePtr& trace) {
    std::string keys;
    for (const Diagnostic& diagnostic : trace->diagnostics.all())
        keys += (keys.empty() ? "" : " ") + diagnostic.key;
    return keys;
}

inline bool holds(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline PanelContent darshanPanel(const TracePtr& trace, std::string_view key,
                                 const PanelSettings& settings = {}) {
    for (const Panel& panel : darshanFormat().panels(trace, {0}))
        if (panel.key == key)
            return panel.compute(settings, {});
    throw Error(fmt::format("no panel {}", key));
}

template <class Content>
Content sectionIn(const PanelContent& panel, std::string_view key) {
    for (const Section& section : panel.sections)
        if (section.key == key)
            return std::get<Content>(section.content);
    throw Error(fmt::format("no section {}", key));
}

/// The rows of the records panel, a line for each.
inline std::string recordsText(const TracePtr& trace, const PanelSettings& settings) {
    std::string text;
    const auto table = sectionIn<Table>(darshanPanel(trace, "records", settings), "records");
    for (const std::vector<Value>& row : table.rows) {
        for (const Value& cell : row)
            text += cellText(cell) + " ";
        text.back() = '\n';
    }
    return text;
}

/// A log of a ten-second job on four ranks, to which a test adds its own records.
class HandMadeLog {
public:
    explicit HandMadeLog(darshan::LogEncoding encoding = {}) : writer(std::move(encoding)) {
        writer.job = {"", "./a.out", 1000, 77, 4, 1'600'000'000 * kSecond, 10 * kSecond};
        writer.mounts = {{"/", "ext4"}, {"/data", "lustre"}};
    }

    HandMadeLog& add(darshan::ModuleId id, const std::string& file, std::int64_t rank,
                     const darshan::CounterValues& values) {
        const std::uint32_t version = darshan::specOf(id).newestVersion;
        darshan::Encoder out = writer.encoder();
        encodeRecord(out, id, darshan::recordLayout(id, version), {writer.addName(file), rank},
                     values);
        return addRaw(id, version, out);
    }
    HandMadeLog& addSegments(darshan::ModuleId id, const std::string& file, std::int64_t rank,
                             std::vector<darshan::Segment> reads,
                             std::vector<darshan::Segment> writes) {
        darshan::Encoder out = writer.encoder();
        encodeDxtRecord(out, {writer.addName(file), rank}, fmt::format("host{}", rank / 2),
                        {std::move(reads), std::move(writes)}, true);
        return addRaw(id, darshan::specOf(id).newestVersion, out);
    }
    HandMadeLog& addRaw(darshan::ModuleId id, std::uint32_t version, const darshan::Encoder& out) {
        writer.addStream(id, version, writer.stream(out));
        return *this;
    }
    [[nodiscard]] TracePtr read() const { return readDarshan(writer.finish()); }

    darshan::LogWriter writer;
};

/// What the two parsers print for one small job, one after the other.
inline const std::string kParserText =
    "# darshan log version: 3.41\n# exe: ./a.out -v\n# uid: 5\n# jobid: 77\n"
    "# start_time: 1600000000\n# nprocs: 2\n# run time: 2.5000\n# metadata: h = a=b\n\n"
    "# POSIX module: 156 bytes (compressed), ver=4\n"
    "# DXT_POSIX module: 90 bytes (compressed), ver=1\n"
    "# mount entry:\t/data\tlustre\n"
    "POSIX\t0\t18446744073709551610\tPOSIX_MMAPS\t-1\t/data/été 1.dat\t/data\tlustre\n"
    "POSIX\t0\t18446744073709551610\tPOSIX_BYTES_READ\t300\t/data/été 1.dat\t/data\tlustre\n"
    "POSIX\t0\t18446744073709551610\tPOSIX_F_READ_TIME\t0.750000\t/data/été 1.dat\t/data\tlustre\n"
    "total_POSIX_BYTES_READ: 300\n"
    "# darshan log version: 3.41\n# jobid: 77\n# start_time: 1600000000\n"
    "# DXT, file_id: 18446744073709551610, file_name: /data/été 1.dat\n"
    "# DXT, rank: 0, hostname: n1\n# DXT, write_count: 1, read_count: 2\n"
    "# DXT, mnt_pt: /data, fs_type: lustre\n"
    " X_POSIX       0  write        0        0       50      0.1000      0.2000  [  7] [ 12]\n"
    " X_POSIX       0   read        0        0      100      0.5000      1.0000   [7]   N/A\n"
    " X_POSIX       0   read        1      100      200      1.2500      1.5025\n";

} // namespace stallview::test
