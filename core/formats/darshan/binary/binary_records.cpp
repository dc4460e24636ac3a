#include "core/formats/darshan/binary/binary_records.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr std::uint64_t kMostListEntries = 1 << 20;

RecordKey readKey(RegionReader& in) {
    return {in.u64(), in.i64()};
}

std::vector<std::int64_t> readList(RegionReader& in, std::size_t count) {
    std::vector<std::int64_t> values;
    while (values.size() < count)
        values.push_back(in.i64());
    return values;
}

std::string lustrePattern(std::int64_t pattern) {
    switch (pattern) {
    case 0:
        return "raid0";
    case 2:
        return "mdt";
    case 4:
        return "raid0,overstriped";
    case 8:
        return "foreign";
    default:
        return "N/A";
    }
}

std::string lustreFlags(std::int64_t flags) {
    static const auto kNames = expandNames("stale prefrd prefwr offline init nosync extension "
                                           "parity compress partial nocompr neg");
    if (flags == kNotRecorded)
        return "N/A";
    std::string text;
    for (std::size_t bit = 0; bit < kNames.size(); ++bit)
        if ((flags >> bit & 1) != 0)
            text += (text.empty() ? "" : ",") + kNames[bit];
    return text.empty() ? "0" : text;
}

std::string uuidText(std::string_view bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                            static_cast<unsigned char>(bytes[i]));
    return text;
}

/// Reads the fixed words by the module's layout, then whatever follows them in that module.
class CounterRecordReader {
public:
    CounterRecordReader(RegionReader& in, Module& module, Log& log)
        : m_in(in), m_module(module), m_log(log), m_out(module),
          m_layout(recordLayout(module.id, module.version)) {
        for (const std::string& name : m_layout.counters) {
            const CounterType type = counterType(name);
            m_counters.push_back(module.addCounter(name));
            m_blank.push_back(type == CounterType::RecordId ? 0
                              : type == CounterType::Real   ? std::bit_cast<std::int64_t>(-1.0)
                                                            : kNotRecorded);
            m_isFileId.push_back(name.ends_with("_FILE_REC_ID"));
            m_isSyncTime.push_back(name.find("_SYNC_TIME") != std::string::npos);
        }
    }

    void readAll(Diagnostics& diagnostics) {
        if (!m_in.atEnd())
            readModuleHeader();
        while (!m_in.atEnd()) {
            RecordKey key = readKey(m_in);
            if (!readWords()) {
                diagnostics.note({"mixed_stdio_records",
                                  "POSIX records of Darshan 3.0 that mix in stdio calls were left "
                                  "out, as darshan-parser leaves them out"});
                continue;
            }
            for (std::size_t i = 0; i < m_cells.size(); ++i)
                if (!(m_isFileId[i] && m_cells[i] == 0) && (m_hasSyncTimes || !m_isSyncTime[i]))
                    m_out.put(m_counters[i], m_cells[i]);
            readTail(key);
            m_out.finish(key);
        }
    }

private:
    void readModuleHeader() {
        if (m_module.id != ModuleId::Apxc && m_module.id != ModuleId::Apmpi)
            return;
        const RecordKey key = readKey(m_in);
        m_in.i64(); // the module's magic number
        if (m_module.id == ModuleId::Apxc) {
            for (const std::string& name :
                 expandNames("APXC_{NBLADES,NCHASSIS,NGROUPS,MEMORY_MODE,CLUSTER_MODE,APPID}"))
                m_out.put(name, m_in.i64());
        } else {
            m_hasSyncTimes = m_in.u32() != 0;
            m_in.u32(); // padding
            m_out.put("MPI_TOTAL_COMM_TIME_VARIANCE", m_in.i64());
            if (const std::int64_t variance = m_in.i64(); m_hasSyncTimes)
                m_out.put("MPI_TOTAL_COMM_SYNC_TIME_VARIANCE", variance);
        }
        m_out.finish(key);
        m_module.hasHeader = true;
    }

    /// False for a record that is to be left out.
    bool readWords() {
        m_cells = m_blank;
        bool usable = true;
        int previous = RecordLayout::kIgnored;
        for (const int target : m_layout.words) {
            const std::int64_t word = m_in.i64();
            if (target >= 0)
                m_cells[target] = target == previous ? saturatingAdd(m_cells[target], word) : word;
            else if (target == RecordLayout::kDisqualifies && word > 0)
                usable = false;
            previous = target;
        }
        return usable;
    }

    void readTail(RecordKey& key) {
        switch (m_module.id) {
        case ModuleId::Lustre:
            return readStriping();
        case ModuleId::Mdhim:
            return readServers();
        case ModuleId::Heatmap:
            return readBins();
        case ModuleId::Dfs:
        case ModuleId::Daos:
            return readContainer(key);
        case ModuleId::Apmpi:
            return m_out.putText("MPI_PROCESSOR_NAME", m_in.text(128));
        case ModuleId::Apxc:
            m_in.take(3136); // the network router's own counters
            return;
        default:
            return;
        }
    }

    void readStriping() {
        struct Component {
            std::int64_t size, stripes, pattern, flags, begin, end, mirror;
            std::string pool;
        };
        std::vector<Component> components;
        std::size_t targetCount = 0;
        if (m_module.version == 1) {
            m_in.take(3 * sizeof(std::int64_t)); // figures of the whole file system
            const std::int64_t size = m_in.i64();
            targetCount = m_in.count("stripes", kMostListEntries);
            components.push_back({size, static_cast<std::int64_t>(targetCount), -1, -1, 0, -1, -1});
        } else {
            const std::size_t count = m_in.count("components", kMostListEntries);
            if (count == 0)
                m_in.i64();
            else
                targetCount = m_in.count("stripes", kMostListEntries);
            while (components.size() < count)
                components.push_back({m_in.i64(), m_in.i64(), m_in.i64(), m_in.i64(), m_in.i64(),
                                      m_in.i64(), m_in.i64(), std::string(m_in.text(16))});
            components.erase(std::ranges::find(components, -1, &Component::size), components.end());
        }
        const std::vector<std::int64_t> targets = readList(m_in, targetCount);

        std::int64_t owned = 0;
        for (const Component& component : components)
            owned = saturatingAdd(owned, std::max<std::int64_t>(component.stripes, 0));
        m_out.put("LUSTRE_NUM_COMPONENTS", std::ssize(components));
        m_out.put("LUSTRE_NUM_STRIPES", std::min<std::int64_t>(owned, std::ssize(targets)));
        std::size_t next = 0;
        for (std::size_t number = 0; number < components.size(); ++number) {
            const Component& component = components[number];
            const std::string prefix = fmt::format("LUSTRE_COMP{}_", number + 1);
            m_out.put(prefix + "STRIPE_SIZE", component.size);
            m_out.put(prefix + "STRIPE_COUNT", component.stripes);
            m_out.putText(prefix + "STRIPE_PATTERN", lustrePattern(component.pattern));
            m_out.putText(prefix + "FLAGS", lustreFlags(component.flags));
            m_out.put(prefix + "EXT_START", component.begin);
            m_out.put(prefix + "EXT_END", component.end);
            m_out.put(prefix + "MIRROR_ID", component.mirror);
            m_out.putText(prefix + "POOL_NAME", component.pool.empty() ? "N/A" : component.pool);
            for (std::int64_t i = 0; i < component.stripes && next < targets.size(); ++i)
                m_out.put(fmt::format("{}OST_ID_{}", prefix, i), targets[next++]);
        }
    }

    void readServers() {
        const std::int64_t servers = m_cells[m_module.counter("SERVERS") - 1];
        if (servers > static_cast<std::int64_t>(kMostListEntries))
            throw Damage(fmt::format("a record claims {} servers", servers));
        const auto counts = readList(m_in, std::max<std::int64_t>(servers, 1));
        for (std::int64_t i = 0; i < servers; ++i)
            m_out.put(fmt::format("MDHIM_SERVER_{}", i), counts[i]);
    }

    void readBins() {
        std::size_t count = m_in.count("bins", kMostListEntries);
        m_in.take(16); // pointers that were valid in the job
        std::array<std::vector<std::int64_t>, 2> bytes;
        bytes[indexOf(Direction::Write)] = readList(m_in, count);
        bytes[indexOf(Direction::Read)] = readList(m_in, count);

        // Ranks that stop on either side of a bin's edge disagree by one bin.
        const std::int64_t width = m_cells.front();
        if (m_module.entries.empty())
            m_firstBins = {width, count};
        const std::size_t usual = m_firstBins.second;
        if (width == m_firstBins.first && (count == usual + 1 || count + 1 == usual))
            count = usual;
        for (const Direction direction : kDirections) {
            std::vector<CounterId>& counters = m_binCounters[indexOf(direction)];
            while (counters.size() < count)
                counters.push_back(m_module.addCounter(
                    fmt::format("HEATMAP_{}_BIN_{}",
                                direction == Direction::Read ? "READ" : "WRITE", counters.size())));
            bytes[indexOf(direction)].resize(count);
            for (std::size_t bin = 0; bin < count; ++bin)
                m_out.put(counters[bin], bytes[indexOf(direction)][bin]);
        }
    }

    void readContainer(RecordKey& key) {
        const std::string pool = uuidText(m_in.take(16));
        const std::string container = uuidText(m_in.take(16));
        const std::string none = uuidText(std::string(16, '\0'));
        const bool unknown = m_module.id == ModuleId::Dfs && (pool == none || container == none);
        key.mount = m_log.intern(unknown ? "UNKNOWN" : pool + ":" + container);
        key.fsType = m_log.intern("N/A");
        if (m_module.id == ModuleId::Daos) {
            const std::uint64_t high = m_in.u64();
            key.name = m_log.intern(fmt::format("{}.{}", high, m_in.u64()));
        }
    }

    RegionReader& m_in;
    Module& m_module;
    Log& m_log;
    RecordAppender m_out;
    RecordLayout m_layout;
    // One entry for each of the layout's counters.
    std::vector<CounterId> m_counters;
    std::vector<std::int64_t> m_blank;
    std::vector<std::int64_t> m_cells;
    std::vector<bool> m_isFileId;
    std::vector<bool> m_isSyncTime;

    bool m_hasSyncTimes = true;
    std::pair<std::int64_t, std::size_t> m_firstBins; // width and count
    std::array<std::vector<CounterId>, 2> m_binCounters;
};

} // namespace

void readCounterRecords(RegionReader& in, Module& module, Log& log, Diagnostics& diagnostics) {
    CounterRecordReader(in, module, log).readAll(diagnostics);
}

} // namespace stallview::darshan
