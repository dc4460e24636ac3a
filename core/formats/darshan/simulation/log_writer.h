#pragma once

#include "core/formats/darshan/binary/encoder.h"
#include "core/formats/darshan/records/log.h"

namespace stallview::darshan {

struct LogEncoding {
    std::string version = "3.41"; ///< one of kLogVersions
    bool bigEndian = false;
    Compression compression = Compression::Zlib;
};

/// Counters by their names without the module's prefix. Those that are absent are 0.
using CounterValues = std::map<std::string, double, std::less<>>;

/// Puts a binary log together, for simulated jobs and tests.
class LogWriter {
public:
    explicit LogWriter(LogEncoding encoding = {});

    JobInfo job;
    std::vector<Mount> mounts;

    /// Returns the record id, which depends only on the name.
    std::uint64_t addName(const std::string& name);

    [[nodiscard]] Encoder encoder() const { return Encoder(m_encoding.bigEndian); }
    /// Any thread may call it.
    [[nodiscard]] std::string stream(const Encoder& records) const {
        return compressed(records.bytes(), m_encoding.compression);
    }
    /// Appends a stream() to a module's region. Does nothing if this version has no such module.
    void addStream(ModuleId id, std::uint32_t version, std::string_view stream);

    [[nodiscard]] std::string finish() const;

private:
    [[nodiscard]] std::size_t slotOf(ModuleId id) const;
    [[nodiscard]] std::string jobRegion() const;

    struct Region {
        std::string bytes;
        std::uint32_t version = 0;
    };
    LogEncoding m_encoding;
    const LogVersion* m_version;
    std::map<std::uint64_t, std::string> m_names;
    std::vector<Region> m_regions;
};

/// Writes a record's id, rank and fixed words. `layout` is recordLayout() of module `id`.
void encodeRecord(Encoder& out, ModuleId id, const RecordLayout& layout, const RecordKey& key,
                  const CounterValues& values);

/// `segments` holds the reads and the writes, by direction.
void encodeDxtRecord(Encoder& out, const RecordKey& key, std::string_view host,
                     const std::array<std::vector<Segment>, 2>& segments, bool withThreads);

/// `bytes` holds each bin's bytes, by direction.
void encodeHeatMapRecord(Encoder& out, const RecordKey& key, double binSeconds,
                         const std::array<std::vector<std::int64_t>, 2>& bytes);

} // namespace stallview::darshan
