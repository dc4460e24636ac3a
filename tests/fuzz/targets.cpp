#include "tests/fuzz/targets.h"

#include "core/formats/registry.h"
#include "core/load/file_reading.h"
#include "tests/fuzz/properties.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

namespace stallview::test {
namespace {

FileResult readAsStream(std::string bytes) {
    MemorySource source(std::move(bytes));
    Lookahead stored(source);
    return readStored({.path = "input", .isStream = true}, stored, {.chunkBytes = 4096}, kFuzzJob);
}

std::vector<std::string> dumpsOf(const FileResult& result) {
    std::vector<std::string> dumps;
    dumps.reserve(result.traces.size());
    for (const FileTrace& trace : result.traces)
        dumps.push_back(dump(trace));
    return dumps;
}

/// Room for the largest seed. Short inputs run sooner, and each mutation counts for more.
std::size_t maxBytesOf(std::string_view format) {
    if (format == "export" || format == "spinnaker" || format == "nsight" || format == "rocpd")
        return 48 << 10;
    return format == "darshan" ? 16 << 10 : 4 << 10;
}

} // namespace

std::vector<FuzzTarget> fuzzTargets() {
    std::vector<FuzzTarget> targets = {{"arguments", 2 << 10, fuzzArguments},
                                       {"containers", 4 << 10, fuzzContainers},
                                       {"view", 2 << 10, fuzzView}};
    for (const Format* format : allFormats()) {
        targets.push_back({std::string(format->id()), maxBytesOf(format->id()),
                           [format](std::string_view bytes, Uses uses) {
                               return fuzzFormat(*format, bytes, uses);
                           }});
    }
    return targets;
}

bool fuzzContainers(std::string_view bytes, Uses /*uses*/) {
    FileResult result;
    if (!succeeds([&] { result = readAsStream(std::string(bytes)); }))
        return false;
    for (const SkippedFile& skipped : result.skipped)
        require(!skipped.cause.empty(), "a file is skipped for a reason");
    for (const FileTrace& trace : result.traces)
        requireSound(trace);
    if (result.traces.empty())
        return false;
    // Plain text has no checksum to get past, so this is how varied content reaches the unpacking.
    if (bytes.starts_with('[')) {
        require(dumpsOf(readAsStream(gzipped(std::string(bytes)))) == dumpsOf(result),
                "packing a file changes nothing in its trace");
    }
    return true;
}

bool succeeds(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        require(!std::string_view(error.what()).empty(), "an Error has a message");
        return false;
    }
}

TracePtr traceOfBytes(std::string bytes) {
    const std::vector<FileTrace> read = readAsStream(std::move(bytes)).traces;
    std::vector<Trace> traces(read.begin(), read.end());
    const Format& format = formatOf(traces.at(0));
    return std::make_shared<const Trace>(format.combine(std::move(traces), kFuzzJob));
}

} // namespace stallview::test
