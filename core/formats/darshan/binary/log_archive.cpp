// Log::save() and Log::restore(): a signature with a version, then zlib streams of 64-bit words.
#include "core/base/secrets.h"
#include "core/formats/darshan/binary/encoder.h"
#include "core/formats/darshan/binary/region_reader.h"
#include "core/formats/darshan/records/log.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr std::string_view kArchiveSignature = "stallview darshan 1\n";

void requireIntact(bool condition) {
    if (!condition)
        throw Damage("its parts do not fit together");
}

class ArchiveWriter {
public:
    template <class Number>
    void number(const Number& value) {
        m_pending.u64(static_cast<std::uint64_t>(value));
        if (m_pending.bytes().size() >= std::size_t{1} << 22)
            flush();
    }
    void text(std::string_view value) {
        number(value.size());
        m_pending.text(value, value.size());
    }
    template <class Item, class Each>
    void list(const std::vector<Item>& items, Each each) {
        number(items.size());
        for (const Item& item : items)
            each(item);
    }
    void strings(const StringTable& table) {
        number(table.size());
        for (StringId id = 1; id < table.size(); ++id)
            text(table[id]);
    }
    void segments(const SegmentStore& store) {
        number(store.size());
        for (std::size_t i = 0; i < store.size(); ++i) {
            const Segment one = store.at(i);
            for (const auto field : {one.offset, one.length, one.start, one.duration, one.thread})
                number(field);
        }
    }
    std::string finish() && {
        flush();
        return std::move(m_out);
    }

private:
    void flush() {
        m_out += compressed(m_pending.bytes(), Compression::Zlib, 1);
        m_pending = Encoder();
    }

    std::string m_out{kArchiveSignature};
    Encoder m_pending;
};

class ArchiveReader {
public:
    explicit ArchiveReader(RegionReader& in) : m_in(in) {}

    template <class Number>
    void number(Number& value) {
        value = static_cast<Number>(m_in.u64());
    }
    void text(std::string& value) {
        for (const std::uint64_t size = m_in.u64(); value.size() < size;)
            value +=
                m_in.take(std::min<std::uint64_t>(size - value.size(), RegionReader::kMaxTake));
    }
    template <class Item, class Each>
    void list(std::vector<Item>& items, Each each) {
        for (const std::uint64_t size = m_in.u64(); items.size() < size;)
            each(items.emplace_back());
    }
    void strings(StringTable& table) {
        for (std::uint64_t id = 1, size = m_in.u64(); id < size; ++id) {
            std::string value;
            text(value);
            // Older exports hold secrets. Two names that differ only in one must stay two names.
            if (std::string masked = withoutSecrets(value); masked != value)
                value = table.find(masked) ? fmt::format("{} {}", masked, id) : std::move(masked);
            requireIntact(table.intern(value) == id);
        }
    }
    void segments(SegmentStore& store) {
        for (const std::uint64_t size = m_in.u64(); store.size() < size;) {
            const Segment one{m_in.i64(), m_in.i64(), m_in.i64(), m_in.i64(), m_in.i64()};
            requireIntact(one.start >= -kLongestJob && one.start <= kLongestJob &&
                          one.duration >= -2 * kLongestJob && one.duration <= 2 * kLongestJob);
            store.append(one);
        }
        store.seal();
    }

private:
    RegionReader& m_in;
};

/// The one description of the stored form, for both directions.
template <class Archive, class MaybeConstLog>
void transferLog(Archive& archive, MaybeConstLog& log) {
    const auto numbers = [&](auto&... values) { (archive.number(values), ...); };
    const auto key = [&](auto& record) {
        numbers(record.id, record.rank, record.name, record.mount, record.fsType);
    };
    archive.text(log.job.logVersion);
    archive.text(log.job.command);
    numbers(log.job.uid, log.job.id, log.job.ranks, log.job.start, log.job.runTime);
    archive.list(log.job.metadata, [&](auto& entry) {
        archive.text(entry.first);
        archive.text(entry.second);
    });
    archive.list(log.mounts, [&](auto& mount) {
        archive.text(mount.path);
        archive.text(mount.fsType);
    });
    archive.strings(log.strings);
    archive.list(log.names, [&](auto& entry) { numbers(entry.first, entry.second); });

    std::size_t moduleCount = kModuleCount;
    numbers(moduleCount);
    requireIntact(moduleCount <= kModuleCount);
    for (auto& module : std::span(log.modules).first(moduleCount)) {
        numbers(module.present, module.partial, module.hasHeader, module.version,
                module.storedBytes);
        archive.strings(module.counterNames);
        archive.strings(module.texts);
        archive.list(module.shapes, [&](auto& shape) { archive.list(shape, numbers); });
        archive.list(module.cells, numbers);
        archive.list(module.entries, [&](auto& record) {
            key(record);
            numbers(record.shape, record.firstCell);
        });
        archive.list(module.traced, [&](auto& record) {
            key(record);
            numbers(record.host, record.firstWrite, record.firstRead, record.end);
        });
        archive.segments(module.segments);
    }
}

/// Every index must be in range, as nothing checks them later.
void checkRestored(const Module& module, std::size_t stringCount) {
    const auto checkKey = [&](const RecordKey& key) {
        requireIntact(std::max({key.name, key.mount, key.fsType}) < stringCount);
    };
    requireIntact(!module.hasHeader || !module.entries.empty());
    std::size_t cell = 0;
    for (const Record& record : module.entries) {
        checkKey(record);
        requireIntact(record.shape < module.shapes.size() && record.firstCell == cell);
        for (const CounterId counter : module.countersOf(record)) {
            requireIntact(counter < module.counterTypes.size() && cell < module.cells.size());
            requireIntact(module.counterTypes[counter] != CounterType::Text ||
                          static_cast<std::uint64_t>(module.cells[cell]) < module.texts.size());
            ++cell;
        }
    }
    requireIntact(cell == module.cells.size());
    std::size_t segment = 0;
    for (const DxtRecord& record : module.traced) {
        checkKey(record);
        requireIntact(record.host < stringCount && record.firstWrite == segment &&
                      record.firstRead >= segment && record.end >= record.firstRead);
        segment = record.end;
    }
    requireIntact(segment == module.segments.size());
}

} // namespace

std::string Log::save() const {
    ArchiveWriter writer;
    transferLog(writer, *this);
    return std::move(writer).finish();
}

std::shared_ptr<Log> Log::restore(std::string_view bytes, const Job& limits) {
    if (!bytes.starts_with(kArchiveSignature))
        throw Error("the saved Darshan data is not of a version that this release reads");
    auto log = std::make_shared<Log>();
    try {
        RegionReader in({bytes.substr(kArchiveSignature.size()), Compression::Zlib}, limits);
        ArchiveReader reader(in);
        transferLog(reader, *log);
        requireIntact(in.atEnd() && log->job.ranks >= 1 && log->job.ranks <= INT32_MAX &&
                      jobTime(log->job.start / kSecond).has_value() && log->job.runTime >= 0 &&
                      log->job.runTime <= kLongestJob);
        for (std::size_t i = 0; i < log->names.size(); ++i) {
            requireIntact(log->names[i].second < log->strings.size());
            log->m_namePositions.emplace(log->names[i].first, i);
        }
        for (Module& one : log->modules) {
            for (CounterId id = 1; id < one.counterNames.size(); ++id)
                one.counterTypes.push_back(counterType(one.counterNames[id]));
            checkRestored(one, log->strings.size());
        }
        log->maskSecrets();
        Diagnostics reportedBefore;
        checkHealth(*log, reportedBefore);
    } catch (const Damage& damage) {
        throw Error(fmt::format("the saved Darshan data is unusable: {}", damage.what()));
    }
    return log;
}

} // namespace stallview::darshan
