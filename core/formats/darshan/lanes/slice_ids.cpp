#include "core/formats/darshan/lanes/slice_ids.h"

#include "core/formats/darshan/records/io_figures.h"
#include "core/io/json_writer.h"

namespace stallview::darshan {
namespace {

class LogArgumentReader final : public ArgumentReader {
public:
    explicit LogArgumentReader(const Log& log) : m_log(log) {}

    std::string_view json(ArgumentRef ref) override {
        m_json.clear();
        JsonWriter out(m_json);
        out.beginObject();
        if (const auto segment = findSegment(m_log, ref))
            writeSegment(out, *segment);
        else if (const auto span = findSpan(m_log, ref))
            writeSpan(out, *span);
        out.endObject();
        return m_json;
    }

private:
    void writeKey(JsonWriter& out, const RecordKey& record) const {
        out.key("file").text(m_log.strings[record.name]);
        out.key("record_id").text(std::to_string(record.id));
    }

    void writeSegment(JsonWriter& out, const SegmentPlace& place) const {
        out.key("op").text(nameOf(place.direction));
        if (place.segment.offset != kNotRecorded)
            out.key("offset").integer(place.segment.offset);
        out.key("length").integer(place.segment.length);
        writeKey(out, *place.record);
    }

    void writeSpan(JsonWriter& out, const SpanPlace& place) {
        const Module& module = *place.module;
        const Record& record = *place.record;
        if (!m_io || m_io->module != &module)
            m_io.emplace(module);
        for (const Direction direction : kDirections) {
            const bool reads = direction == Direction::Read;
            const std::size_t i = indexOf(direction);
            if (place.kind != SpanKind::InUse &&
                place.kind != (reads ? SpanKind::Read : SpanKind::Write))
                continue;
            if (!m_io->calls[i].empty())
                out.key(reads ? "reads" : "writes")
                    .integer(clampedInteger(module.amount(record, m_io->calls[i])));
            if (const auto bytes = module.number(record, m_io->bytes[i]))
                out.key(reads ? "bytes_read" : "bytes_written").integer(clampedInteger(*bytes));
            if (const auto seconds = module.number(record, m_io->time[i]))
                out.key(reads ? "read_seconds" : "write_seconds").real(*seconds);
        }
        if (place.kind != SpanKind::Read && place.kind != SpanKind::Write)
            if (const auto seconds = module.number(record, m_io->metaTime))
                out.key("metadata_seconds").real(*seconds);
        writeKey(out, record);
    }

    const Log& m_log;
    std::optional<IoCounters> m_io;
    std::string m_json;
};

class LogArguments final : public ArgumentSource {
public:
    explicit LogArguments(std::shared_ptr<const Log> log) : m_log(std::move(log)) {}
    std::unique_ptr<ArgumentReader> reader() const override {
        return std::make_unique<LogArgumentReader>(*m_log);
    }

private:
    std::shared_ptr<const Log> m_log;
};

} // namespace

std::optional<SegmentPlace> findSegment(const Log& log, SliceId id) noexcept {
    if (id == 0 || id > log.segmentCount())
        return {};
    const ModuleId layer =
        id < firstSegmentId(log, ModuleId::DxtPosix) ? ModuleId::DxtMpiIo : ModuleId::DxtPosix;
    const Module& module = log.module(layer);
    const std::size_t index = id - firstSegmentId(log, layer);
    const DxtRecord& record = module.recordOfSegment(index);
    return SegmentPlace{&module, &record, record.directionOf(index), module.segments.at(index)};
}

std::size_t spanIdsBefore(const Log& log, std::size_t moduleIndex) noexcept {
    std::size_t count = 0;
    for (const Module& module : std::span(log.modules).first(moduleIndex))
        count += module.records().size() * kSpansPerRecord;
    return count;
}

std::optional<SpanPlace> findSpan(const Log& log, SliceId id) noexcept {
    if (id == 0 || log.segmentCount() > 0)
        return {};
    std::size_t index = (id - 1) / kSpansPerRecord;
    for (const Module& module : log.modules) {
        if (index < module.records().size())
            return SpanPlace{&module, &module.records()[index],
                             static_cast<SpanKind>((id - 1) % kSpansPerRecord)};
        index -= module.records().size();
    }
    return {};
}

std::shared_ptr<const ArgumentSource> argumentsOf(std::shared_ptr<const Log> log) {
    return std::make_shared<LogArguments>(std::move(log));
}

} // namespace stallview::darshan
