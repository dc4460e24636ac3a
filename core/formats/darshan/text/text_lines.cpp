#include "core/formats/darshan/text/text_lines.h"

#include "core/base/text.h"
#include "core/io/number_text.h"

#include <algorithm>

namespace stallview::darshan {
namespace {

bool isBlank(char c) noexcept {
    return c == ' ' || c == '\t';
}

std::string_view takeLastField(std::string_view& text, char separator) noexcept {
    const std::size_t at = text.rfind(separator);
    if (at == std::string_view::npos)
        return {};
    const std::string_view field = text.substr(at + 1);
    text = separator == ' ' ? trimmed(text.substr(0, at)) : text.substr(0, at);
    return field;
}

std::size_t decimalsOf(std::string_view number) noexcept {
    return number.size() - std::min(number.find_first_of(".,"), number.size());
}

} // namespace

bool dropPrefix(std::string_view& text, std::string_view prefix) noexcept {
    if (!text.starts_with(prefix))
        return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::pair<std::string_view, std::string_view> splitAt(std::string_view text,
                                                      std::string_view separator) noexcept {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos)
        return {trimmed(text), {}};
    return {trimmed(text.substr(0, at)), trimmed(text.substr(at + separator.size()))};
}

std::string_view takeWord(std::string_view& text) noexcept {
    const auto begin = std::ranges::find_if_not(text, isBlank);
    const auto end = std::find_if(begin, text.end(), isBlank);
    const std::string_view word(begin, end);
    text = {end, text.end()};
    return word;
}

std::optional<double> parseReal(std::string_view text) {
    std::string withPoint;
    if (const std::size_t comma = text.find(','); comma != std::string_view::npos) {
        withPoint = text;
        withPoint[comma] = '.';
        text = withPoint;
    }
    return numberFrom<double>(text);
}

std::optional<CounterLine> parseCounterLine(std::string_view line) {
    CounterLine parsed;
    parsed.module = takeWord(line);
    const auto rank = numberFrom(takeWord(line));
    const auto id = numberFrom<std::uint64_t>(takeWord(line));
    parsed.counter = takeWord(line);
    parsed.value = takeWord(line);
    if (!rank || !id || parsed.value.empty())
        return {};
    parsed.rank = *rank;
    parsed.id = *id;

    // The name may hold any character, so the fields after it are taken from the end.
    const char separator = line.starts_with('\t') ? '\t' : ' ';
    line = separator == '\t' ? line.substr(1) : trimmed(line);
    while (separator == '\t' && line.ends_with('\t') && std::ranges::count(line, '\t') > 2)
        line.remove_suffix(1);
    parsed.fsType = trimmed(takeLastField(line, separator));
    parsed.mount = takeLastField(line, separator);
    parsed.name = line;
    return parsed;
}

std::optional<SegmentLine> parseSegmentLine(std::string_view line) {
    const std::string_view layer = takeWord(line);
    if (layer != "X_POSIX" && layer != "X_MPIIO")
        return {};
    const auto rank = numberFrom(takeWord(line));
    const std::string_view direction = takeWord(line);
    const auto index = numberFrom(takeWord(line));
    std::array<std::string_view, 4> words;
    for (std::string_view& word : words)
        word = takeWord(line);
    // The oldest MPI-IO lines have no offset.
    if (layer == "X_MPIIO" && words[3].empty() && decimalsOf(words[1]) > 0)
        words = {"-1", words[0], words[1], words[2]};
    const auto offset = numberFrom(words[0]);
    const auto length = numberFrom(words[1]);
    const auto startSeconds = parseReal(words[2]);
    const auto endSeconds = parseReal(words[3]);
    if (!rank || !index || !offset || !length || !startSeconds || !endSeconds ||
        (direction != "read" && direction != "write"))
        return {};
    const auto start = toNanos(*startSeconds);
    const auto end = toNanos(*endSeconds);
    if (!start || !end)
        return {};

    // The thread comes after the storage targets, each of which is in brackets.
    std::string_view last = line.substr(line.rfind(']') + 1);
    const std::uint64_t thread = numberFrom<std::uint64_t>(takeWord(last)).value_or(0);
    return SegmentLine{layer == "X_POSIX" ? ModuleId::DxtPosix : ModuleId::DxtMpiIo,
                       *rank,
                       direction == "read" ? Direction::Read : Direction::Write,
                       {*offset, *length, *start, *end - *start, static_cast<std::int64_t>(thread)},
                       line.empty() && decimalsOf(words[3]) < decimalsOf(words[2])};
}

std::optional<ModuleId> printedModule(std::string_view name) {
    if (name == "HDF5")
        return ModuleId::H5F;
    if (name == "PNETCDF")
        return ModuleId::PnetcdfFile;
    return moduleNamed(name);
}

std::string currentCounterName(std::string_view name) {
    static constexpr std::pair<std::string_view, std::string_view> kRenamed[] = {
        {"HDF5_", "H5F_"},
        {"PNETCDF_F_", "PNETCDF_FILE_F_"},
        {"PNETCDF_INDEP_OPENS", "PNETCDF_FILE_OPENS"},
        {"PNETCDF_COLL_OPENS", "PNETCDF_FILE_OPENS"},
        {"_F_OPEN_TIMESTAMP", "_F_OPEN_START_TIMESTAMP"},
        {"_F_CLOSE_TIMESTAMP", "_F_CLOSE_END_TIMESTAMP"},
        {"LUSTRE_STRIPE_SIZE", "LUSTRE_COMP1_STRIPE_SIZE"},
        {"LUSTRE_STRIPE_WIDTH", "LUSTRE_COMP1_STRIPE_COUNT"},
        {"LUSTRE_OST_ID_", "LUSTRE_COMP1_OST_ID_"},
    };
    std::string current = validUtf8(name);
    for (const auto& [was, is] : kRenamed)
        if (const std::size_t at = current.find(was); at != std::string::npos)
            current.replace(at, was.size(), is);
    return current;
}

} // namespace stallview::darshan
