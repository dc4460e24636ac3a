#include "core/formats/darshan/simulation/log_writer.h"

#include "core/base/error.h"

#include <fmt/format.h>

namespace stallview::darshan {

LogWriter::LogWriter(LogEncoding encoding)
    : m_encoding(std::move(encoding)), m_version(findLogVersion(m_encoding.version)) {
    if (!m_version)
        throw UsageError(fmt::format("there is no Darshan log version {}", m_encoding.version));
    m_regions.resize(m_version->slotCount());
}

std::uint64_t LogWriter::addName(const std::string& name) {
    std::uint64_t id = 0xcbf29ce484222325; // FNV-1a
    for (const char c : name)
        id = (id ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    m_names[id] = name;
    return id;
}

std::size_t LogWriter::slotOf(ModuleId id) const {
    return specOf(id).slotNumbers[m_version->numbering];
}

void LogWriter::addStream(ModuleId id, std::uint32_t version, std::string_view stream) {
    if (slotOf(id) == 0)
        return;
    m_regions[slotOf(id)].bytes += stream;
    m_regions[slotOf(id)].version = version;
}

std::string LogWriter::jobRegion() const {
    Encoder out = encoder();
    out.i64(job.uid);
    for (const Nanos time : {job.start, job.start + job.runTime}) {
        out.i64(time / kSecond);
        if (m_version->wide)
            out.i64(time % kSecond);
    }
    std::string metadata;
    for (const auto& [key, value] : job.metadata)
        metadata += fmt::format("{}={}\n", key, value);
    std::string text = job.command;
    for (const Mount& mount : mounts)
        text += fmt::format("\n{}\t{}", mount.fsType, mount.path);
    out.i64(job.ranks).i64(job.id).text(metadata, kMetadataBytes).text(text, text.size() + 1);
    return stream(out);
}

std::string LogWriter::finish() const {
    Encoder names = encoder();
    for (const auto& [id, name] : m_names) {
        names.u64(id);
        if (m_version->countedNames)
            names.u32(static_cast<std::uint32_t>(name.size()));
        names.text(name, name.size() + (m_version->countedNames ? 0 : 1));
    }

    Encoder header = encoder();
    header.text(m_version->text, kVersionBytes).i64(kMagic);
    header.text(std::string(1, static_cast<char>(m_encoding.compression)), m_version->wide ? 8 : 4);
    header.text("", m_version->wide ? 8 : 4); // no module is partial
    std::string body = jobRegion();
    const auto place = [&](const std::string& region) {
        header.u64(region.empty() ? 0 : m_version->headerBytes() + body.size()).u64(region.size());
        body += region;
    };
    place(stream(names));
    for (const Region& region : m_regions)
        place(region.bytes);
    for (const Region& region : m_regions)
        header.u32(region.version);
    return header.bytes() + body;
}

void encodeRecord(Encoder& out, ModuleId id, const RecordLayout& layout, const RecordKey& key,
                  const CounterValues& values) {
    out.u64(key.id).i64(key.rank);
    for (const int counter : layout.words) {
        const std::string_view name =
            counter < 0 ? specOf(id).prefix : std::string_view(layout.counters[counter]);
        const auto found = values.find(name.substr(specOf(id).prefix.size()));
        const double value = found == values.end() ? 0 : found->second;
        if (counterType(name) == CounterType::Real)
            out.f64(value);
        else
            out.i64(static_cast<std::int64_t>(value));
    }
}

void encodeDxtRecord(Encoder& out, const RecordKey& key, std::string_view host,
                     const std::array<std::vector<Segment>, 2>& segments, bool withThreads) {
    const std::array stored{&segments[indexOf(Direction::Write)],
                            &segments[indexOf(Direction::Read)]};
    out.u64(key.id).i64(key.rank).i64(0).text(host, kHostNameBytes);
    out.u64(stored[0]->size()).u64(stored[1]->size());
    for (const std::vector<Segment>* list : stored) {
        for (const Segment& segment : *list) {
            out.i64(segment.offset).i64(segment.length);
            out.f64(static_cast<double>(segment.start) / kSecond);
            out.f64(static_cast<double>(segment.start + segment.duration) / kSecond);
            if (withThreads)
                out.i64(segment.thread);
        }
    }
}

void encodeHeatMapRecord(Encoder& out, const RecordKey& key, double binSeconds,
                         const std::array<std::vector<std::int64_t>, 2>& bytes) {
    out.u64(key.id).i64(key.rank).f64(binSeconds).u64(bytes[0].size()).text("", 16);
    for (const Direction direction : {Direction::Write, Direction::Read})
        for (const std::int64_t bin : bytes[indexOf(direction)])
            out.i64(bin);
}

} // namespace stallview::darshan
