#include "core/formats/darshan/text/text_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/number_text.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

std::optional<std::int64_t> parseCell(CounterType type, std::string_view text) {
    if (type == CounterType::Real) {
        const auto real = parseReal(text);
        return real ? std::optional(std::bit_cast<std::int64_t>(*real)) : std::nullopt;
    }
    if (const auto integer = numberFrom(text))
        return integer;
    const auto large = numberFrom<std::uint64_t>(text);
    return large ? std::optional(static_cast<std::int64_t>(*large)) : std::nullopt;
}

} // namespace

void TextReader::readLine(std::string_view line, std::uint64_t number, bool terminated) {
    m_lineNumber = number;
    std::string_view content = trimmed(line);
    // Totals follow from the records, so they are not read.
    if (content.empty() || content.starts_with("total_"))
        return;
    if (dropPrefix(content, "#"))
        return readComment(trimmed(content));
    if (content.starts_with("X_")) {
        const auto segment = parseSegmentLine(content);
        if (segment && (terminated || !segment->mayBeCut) && readSegment(*segment))
            return;
    } else if (const auto counter = parseCounterLine(line)) {
        // With nothing after it, the value may have lost digits.
        const bool mayBeCut = !terminated && line.ends_with(counter->value) &&
                              counter->name.empty() && counter->module != "APMPI";
        if (!mayBeCut && readCounter(*counter))
            return;
    }
    warn({"unreadable_lines", "lines that are not darshan-parser output were skipped"}, content);
}

void TextReader::readComment(std::string_view comment) {
    if (dropPrefix(comment, "DXT,"))
        return readDxtHeading(trimmed(comment));
    const auto [key, value] = splitAt(comment, ":");
    if (key == kVersionKey) {
        if (value.starts_with("1.") || value.starts_with("2."))
            throw Error(fmt::format("line {}: this is the text of a Darshan {}.x log, and only 3.x "
                                    "logs are read",
                                    m_lineNumber, value[0]));
        finishRecord();
        if (++m_headers == 1)
            m_log.job.logVersion = validUtf8(value);
    } else if (key == "*WARNING*" || key == "*ERROR*") {
        std::string_view words = value;
        takeWord(words);
        const auto id = printedModule(takeWord(words));
        if (id && words.find("incomplete data") != std::string_view::npos)
            m_log.module(*id).partial = m_log.module(*id).present = true;
    } else if (key.ends_with(" module")) {
        readModuleEntry(splitAt(key, " ").first, value);
    } else if (m_headers == 1) {
        readJobField(key, value);
    }
}

void TextReader::readJobField(std::string_view key, std::string_view value) {
    JobInfo& job = m_log.job;
    const auto number = [&] {
        const auto parsed = parseReal(value);
        if (!parsed)
            warn({"invalid_job_field", "a field of the job is not a number"},
                 fmt::format("{}: {}", key, value));
        return numberFrom(value).value_or(0);
    };
    if (key == "exe") {
        job.command = validUtf8(value);
    } else if (key == "uid") {
        job.uid = number();
    } else if (key == "jobid") {
        job.id = number();
    } else if (key == "nprocs") {
        job.ranks = number();
    } else if (key == "start_time") {
        job.start = jobTime(number()).value_or(0);
    } else if (key == "run time") {
        number();
        job.runTime = std::max<Nanos>(0, toNanos(parseReal(value).value_or(0)).value_or(0));
    } else if (key == "metadata") {
        const auto [name, setting] = splitAt(value, "=");
        job.metadata.emplace_back(validUtf8(name), validUtf8(setting));
    } else if (key == "mount entry") {
        const std::size_t cut = std::min(value.find_last_of(" \t"), value.size());
        m_log.mounts.push_back(
            {validUtf8(trimmed(value.substr(0, cut))), validUtf8(trimmed(value.substr(cut)))});
    }
}

void TextReader::readModuleEntry(std::string_view name, std::string_view description) {
    const auto version = numberFrom<std::uint32_t>(splitAt(description, "ver=").second);
    const auto bytes = numberFrom<std::uint64_t>(takeWord(description));
    const auto id = printedModule(name);
    if (!id || !version || !bytes)
        return;
    Module& module = m_log.module(*id);
    module.present = true;
    module.version = *version;
    module.storedBytes = *bytes;
}

bool TextReader::readCounter(const CounterLine& line) {
    const auto id =
        m_module && m_module->name() == line.module ? m_module->id : printedModule(line.module);
    if (!id || isDxt(*id)) {
        warn({"unknown_module", "lines of an unknown module were skipped"}, line.module);
        return true;
    }
    Module& module = m_log.module(*id);
    auto& appender = m_appenders[static_cast<std::size_t>(*id)];
    if (!appender)
        appender.emplace(module);

    const auto known = module.counterNames.find(line.counter);
    const CounterId counter = known ? *known : module.addCounter(currentCounterName(line.counter));
    const CounterType type = module.counterTypes[counter];
    const auto cell = type == CounterType::Text
                          ? std::optional<std::int64_t>(module.texts.intern(validUtf8(line.value)))
                          : parseCell(type, line.value);
    if (!cell)
        return false;
    // The parser prints 0 for a version that has no such field.
    if (type == CounterType::RecordId && *cell == 0 && line.counter.ends_with("_FILE_REC_ID"))
        return true;

    const std::vector<CounterId>& pending = appender->pending();
    const bool sameKey =
        m_module == &module && m_record.id == line.id && m_record.rank == line.rank;
    if (sameKey && !known && pending.back() == counter && type == CounterType::Integer) {
        // Two counters of an old version that are one now.
        module.cells.back() = saturatingAdd(module.cells.back(), *cell);
        return true;
    }
    if (!sameKey || pending.front() == counter) {
        finishRecord();
        m_module = &module;
        m_record = {line.id, line.rank, m_log.intern(line.name), m_log.intern(line.mount),
                    m_log.intern(line.fsType)};
        m_log.addName(line.id, line.name);
    }
    appender->put(counter, *cell);
    module.present = m_sawCounters = true;
    return true;
}

void TextReader::finishRecord() {
    if (!m_module)
        return;
    RecordAppender& appender = *m_appenders[static_cast<std::size_t>(m_module->id)];
    if (m_module->entries.empty() && m_module->id == ModuleId::Apmpi)
        m_module->hasHeader =
            m_module->counterNames[appender.pending().front()].ends_with("_VARIANCE");
    appender.finish(m_record);
    m_module = nullptr;
}

void TextReader::readDxtHeading(std::string_view heading) {
    m_sawDxt = true;
    if (dropPrefix(heading, "file_id:")) {
        finishDxtBlock();
        const auto [number, name] = splitAt(heading, ", file_name:");
        const auto id = numberFrom<std::uint64_t>(number);
        m_inBlock = id.has_value();
        m_block = {{id.value_or(0), 0, m_log.intern(name)}};
        if (id)
            m_log.addName(*id, name);
    } else if (dropPrefix(heading, "rank:")) {
        m_block.host = m_log.intern(splitAt(heading, ", hostname:").second);
    } else if (dropPrefix(heading, "write_count:")) {
        const auto [writes, reads] = splitAt(heading, ", read_count:");
        m_segmentsAnnounced = numberFrom<std::uint64_t>(writes).value_or(0) +
                              numberFrom<std::uint64_t>(reads).value_or(0);
    } else if (dropPrefix(heading, "mnt_pt:")) {
        const auto [mount, type] = splitAt(heading, ", fs_type:");
        m_block.mount = m_log.intern(mount);
        m_block.fsType = m_log.intern(type);
    }
}

bool TextReader::readSegment(const SegmentLine& line) {
    if (!m_inBlock)
        return false;
    Module& module = m_log.module(line.module);
    const bool isWrite = line.direction == Direction::Write;
    if (m_dxtModule != &module || module.traced.back().rank != line.rank ||
        (isWrite && module.traced.back().end > module.traced.back().firstRead)) {
        m_block.rank = line.rank;
        m_block.firstWrite = m_block.firstRead = m_block.end = module.segments.size();
        module.traced.push_back(m_block);
        module.present = true;
        m_dxtModule = &module;
    }
    module.segments.append(line.segment);
    DxtRecord& record = module.traced.back();
    record.end = module.segments.size();
    if (isWrite)
        record.firstRead = record.end;
    ++m_segmentsSeen;
    return true;
}

void TextReader::finishDxtBlock() {
    if (m_segmentsAnnounced && *m_segmentsAnnounced != m_segmentsSeen)
        warn({"missing_segments", "DXT blocks do not have as many segments as their headings say"},
             fmt::format("{} of {} for {}", m_segmentsSeen, *m_segmentsAnnounced,
                         m_log.title(m_block)));
    m_segmentsAnnounced.reset();
    m_segmentsSeen = 0;
    m_dxtModule = nullptr;
}

void TextReader::warnOfMissingModules() {
    for (const Module& module : m_log.modules) {
        // Each tool prints only its own modules, and neither prints APXC.
        const bool expected = isDxt(module.id) ? m_sawDxt : m_sawCounters || !m_sawDxt;
        if (expected && module.storedBytes > 0 && module.recordCount() == 0 &&
            module.id != ModuleId::Apxc)
            m_diagnostics.warn({"missing_modules",
                                "the text lists modules but has none of their records: it is cut "
                                "short, or was printed without --base or --show-incomplete"},
                               module.name());
    }
}

void TextReader::finish() {
    const Module* last = m_module;
    finishRecord();
    if (last && last->records().size() > 1 && last->id != ModuleId::Lustre &&
        last->id != ModuleId::Heatmap && last->id != ModuleId::Mdhim &&
        last->countersOf(last->records().back()).size() <
            last->countersOf(last->records().front()).size())
        warn({"cut_record", "the text ends in the middle of a record"}, last->name());
    finishDxtBlock();
    warnOfMissingModules();
    completeLog(m_log, m_diagnostics);
}

void TextReader::warn(Trouble trouble, std::string_view example) {
    m_diagnostics.warn(trouble, fmt::format("line {}: {}", m_lineNumber,
                                            elided(validUtf8(example.substr(0, 400)), 120)));
}

} // namespace stallview::darshan
