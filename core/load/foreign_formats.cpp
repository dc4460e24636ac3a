#include "core/load/foreign_formats.h"

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/formats/nsight/nsight_format.h"
#include "core/formats/registry.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
    std::string_view magic;
    std::string_view what;
    std::string_view advice;
};

constexpr std::string_view kUnpackFirst =
    "unpack it first, or pack it as gzip, zstd, xz, bzip2 or zip";
constexpr std::string_view kOpenTheTrace = "open the trace that the job recorded instead";
constexpr std::string_view kOpenInTracy = "open it in Tracy";
constexpr std::string_view kDownloadAgain =
    "the download probably failed or needs a login, so fetch the raw file again";

/// Matched against a file's first bytes as they are.
constexpr ForeignFormat kBinaryFormats[] = {
    {"NVR\0"sv, "an Nsight Compute report", "open it in Nsight Compute"},
    {"PERFILE2", "a Linux perf recording", "open it with `perf report` or Hotspot"},
    {"tr\xfdP", "a Tracy capture", kOpenInTracy},
    {"tlZ\x04", "a Tracy capture", kOpenInTracy},
    {"tZst", "a Tracy capture", kOpenInTracy},
    {"\x10\x00\x04\x46\x78\x54\x16\x00"sv, "a Fuchsia trace",
     "convert it with Perfetto's `traceconv json`"},
    {"\x17\x08\x44tracing", "a trace-cmd recording", "open it in KernelShark"},
    {"root\0"sv, "a ROOT file", "open the job's StallMonitor or Tracer log instead"},
    {"\x89HDF\r\n", "an HDF5 file", kOpenTheTrace},
    {"%PDF-", "a PDF document", kOpenTheTrace},
    {"\x89PNG", "a PNG image", kOpenTheTrace},
    {"\xff\xd8\xff", "a JPEG image", kOpenTheTrace},
    {"\177ELF", "a program or core dump", kOpenTheTrace},
    {"7z\xbc\xaf", "a 7-Zip archive", kUnpackFirst},
    {"Rar!\x1a", "a RAR archive", kUnpackFirst},
    {"\x04\x22\x4d\x18", "LZ4 data", kUnpackFirst},
    {"\x1f\x9d", "data packed by `compress`", kUnpackFirst},
};

/// Matched in lower case, after any white space.
constexpr ForeignFormat kTextFormats[] = {
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"},
    {"/annex/objects/", "a git-annex pointer", "fetch the file itself with `git annex get`"},
    {"<!doctype html", "an HTML page", kDownloadAgain},
    {"<html", "an HTML page", kDownloadAgain},
    {"<head", "an HTML page", kDownloadAgain},
    {"<?xml", "an XML document", "if it was downloaded, it may hold the server's error message"},
    {"# ninja log", "a Ninja build log", "convert it to Chrome Trace JSON with ninjatracing"},
    {"# tracer:", "ftrace text", "open it in Perfetto"},
    {"go 1.", "a Go execution trace", "open it with `go tool trace`"},
};

std::string describeKind(const ForeignFormat& format) {
    return fmt::format("this is {}, which Stallview does not read; {}", format.what, format.advice);
}

/// Returns a word that a shell turns into the path, and that no program takes for an option.
std::string shellWordFor(std::string_view path) {
    static const Pattern plain(R"(^[\w./+,:@%-]+$)", Pattern::Syntax::Regex);
    std::string whole = (path.starts_with('-') ? "./" : "") + std::string(path);
    if (plain.foundIn(whole))
        return whole;
    // The terminal is shown other text for some bytes, so those are spelt out.
    const bool isShown =
        printable(validUtf8(whole)) == whole && whole.find_first_of("\n\t") == std::string::npos;
    std::string word = isShown ? "'" : "$'";
    for (const char byte : whole) {
        if (!isShown && (byte < ' ' || byte > '~' || byte == '\\' || byte == '\''))
            word += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
        else if (byte == '\'')
            word += R"('\'')";
        else
            word += byte;
    }
    return word + '\'';
}

std::string describeNsightReport(std::string_view path) {
    const std::string command =
        path.empty()
            ? "save it as a file of its own, unpacked, run `nsys export --type sqlite` on that"
            : fmt::format("run `nsys export --type sqlite {}`", shellWordFor(path));
    return describeKind(
        {"", "an Nsight Systems report", command + " and open the .sqlite file that it writes"});
}

} // namespace

bool looksBinary(std::string_view head) {
    const std::string_view start = head.substr(0, 64);
    return std::any_of(start.begin(), start.end(),
                       [](char byte) { return static_cast<unsigned char>(byte) < '\a'; });
}

std::optional<std::string> describeForeignFile(std::string_view head, std::string_view path) {
    if (isNsightReport(head))
        return describeNsightReport(path);
    for (const ForeignFormat& format : kBinaryFormats) {
        if (head.starts_with(format.magic))
            return describeKind(format);
    }
    const std::string start = asciiLower(trimmed(head).substr(0, 64));
    for (const ForeignFormat& format : kTextFormats) {
        if (start.starts_with(format.magic))
            return describeKind(format);
    }
    static const Pattern unmarkedUtf16(R"(^(?:(?:[\t-~]\x00){8}|(?:\x00[\t-~]){8}))",
                                       Pattern::Syntax::Regex);
    if (unmarkedUtf16.foundIn(head))
        return describeKind({"", "UTF-16 text without a byte order mark",
                             head[0] == '\0' ? "convert it with `iconv -f UTF-16BE -t UTF-8`"
                                             : "convert it with `iconv -f UTF-16LE -t UTF-8`"});
    return {};
}

std::string describeUnrecognisedFile(std::string_view head, std::string_view path) {
    if (head.empty())
        return "the file is empty";
    if (std::optional<std::string> foreign = describeForeignFile(head, path))
        return *foreign;
    const std::string_view text = trimmed(head);
    if (text.empty())
        return "the file is empty but for white space";
    std::string found = "binary data";
    if (!looksBinary(head)) {
        constexpr std::size_t kQuotedBytes = 40;
        const std::string_view line =
            text.substr(0, std::min(text.find_first_of("\r\n"), kQuotedBytes));
        found = fmt::format("{} that starts with \"{}\"",
                            text.starts_with('{') ? "JSON without trace events" : "text",
                            printable(validUtf8(line)));
    }
    std::vector<std::string_view> titles;
    for (const Format* format : allFormats())
        titles.push_back(format->title());
    return fmt::format("unknown format: {}. Stallview reads: {}", found, fmt::join(titles, ", "));
}

} // namespace stallview
