#include "core/formats/darshan/binary/binary_reader.h"

#include "core/base/sorting.h"
#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/formats/darshan/binary/binary_records.h"

#include <algorithm>
#include <fmt/format.h>
#include <functional>

namespace stallview::darshan {
namespace {

struct RegionPlace {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
};

struct FileHeader {
    const LogVersion* version = nullptr;
    bool bigEndian = false;
    Compression compression = Compression::Zlib;
    std::uint64_t partialSlots = 0;
    RegionPlace names;
    std::vector<RegionPlace> slots;
    std::vector<std::uint32_t> slotVersions;
};

std::string_view versionText(std::string_view head) noexcept {
    return head.substr(0, std::min(head.find('\0'), kVersionBytes));
}

std::uint64_t storedMagic(std::string_view head) noexcept {
    std::uint64_t magic = 0;
    if (head.size() >= kVersionBytes + sizeof magic)
        std::memcpy(&magic, head.data() + kVersionBytes, sizeof magic);
    return magic;
}

FileHeader readFileHeader(std::string_view file, const Job& job) {
    FileHeader header;
    const std::string_view version = versionText(file);
    header.version = findLogVersion(version);
    if (version.starts_with("1.") || version.starts_with("2."))
        throw Error(fmt::format(
            "this is a Darshan {}.x log (version {}), and only 3.x logs are read. Print it with "
            "the darshan-parser of its own release, or record the job again with Darshan 3",
            version[0], printable(version)));
    if (!header.version)
        throw Error(fmt::format("Darshan log version {} is not one of those that are read (3.00 "
                                "to {}). Open the output of darshan-parser instead",
                                printable(version), kLogVersions.back().text));
    if (file.size() < header.version->headerBytes())
        throw Error(fmt::format("the log is cut off in its header, after {} of {} bytes",
                                file.size(), header.version->headerBytes()));
    header.bigEndian = __builtin_bswap64(storedMagic(file)) == kMagic;
    if (!header.bigEndian && storedMagic(file) != kMagic)
        throw Error("the header is corrupt: byte 8 does not start Darshan's magic number");

    RegionReader in(
        {file.substr(0, header.version->headerBytes()), Compression::None, header.bigEndian}, job);
    in.take(kVersionBytes + sizeof kMagic);
    // The field is one byte and the rest is padding, in either byte order.
    const auto compression = static_cast<std::uint8_t>(in.take(header.version->wide ? 8 : 4)[0]);
    if (compression > static_cast<std::uint8_t>(Compression::None))
        throw Error(
            fmt::format("the header is corrupt: byte 16 names compression {}", compression));
    header.compression = static_cast<Compression>(compression);
    header.partialSlots = header.version->wide ? in.u64() : in.u32();
    header.names = {in.u64(), in.u64()};
    for (std::size_t slot = 0; slot < header.version->slotCount(); ++slot)
        header.slots.push_back({in.u64(), in.u64()});
    for (std::size_t slot = 0; slot < header.version->slotCount(); ++slot)
        header.slotVersions.push_back(in.u32());
    return header;
}

/// The job's region has no entry in the header: it runs up to the next one.
RegionPlace placeOfJob(const FileHeader& header, std::size_t fileSize) {
    std::uint64_t end = header.names.offset;
    for (const RegionPlace& slot : header.slots)
        if (end == 0)
            end = slot.offset;
    const std::uint64_t begin = header.version->headerBytes();
    return {begin, std::max<std::uint64_t>(end == 0 ? fileSize : end, begin) - begin};
}

/// Where the log's last region ends, or the file if that is sooner.
std::size_t endOfLog(const FileHeader& header, std::size_t fileSize) {
    const auto endOf = [fileSize](RegionPlace place) {
        return std::min(place.offset, fileSize) + std::min(place.length, fileSize);
    };
    std::size_t end = std::max(endOf(placeOfJob(header, fileSize)), endOf(header.names));
    for (const RegionPlace& slot : header.slots)
        end = std::max(end, endOf(slot));
    return std::min(end, fileSize);
}

/// Calls `visit` with what stands before and after the first `separator` of each line.
void forEachPair(std::string_view text, char separator,
                 const std::function<void(std::string, std::string)>& visit) {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (const std::size_t at = line.find(separator); at != std::string_view::npos)
            visit(validUtf8(line.substr(0, at)), validUtf8(line.substr(at + 1)));
    }
}

void readJobRegion(RegionReader& in, const LogVersion& version, Log& log,
                   Diagnostics& diagnostics) {
    const auto readTime = [&] {
        const std::int64_t seconds = in.i64();
        return jobTime(seconds, version.wide ? in.i64() : 0);
    };
    JobInfo job = log.job;
    job.uid = in.i64();
    const auto start = readTime();
    const auto end = readTime();
    job.ranks = in.i64();
    job.id = in.i64();
    forEachPair(in.text(kMetadataBytes), '=', [&](std::string key, std::string value) {
        job.metadata.emplace_back(std::move(key), std::move(value));
    });
    const std::string text = in.terminatedText(true);
    while (!in.atEnd()) // reaches the checksum
        in.take(1);

    if (start && end) {
        job.start = *start;
        // Whole seconds count both ends, as Darshan's own tools do.
        job.runTime =
            std::clamp<Nanos>(*end - *start + (version.wide ? 0 : kSecond), 0, kLongestJob);
    } else {
        diagnostics.warn({"invalid_job_time",
                          "the job's start or end is not a valid time, so its times count from 0"});
    }
    const std::size_t commandLength = std::min(text.find('\n'), text.size());
    job.command = validUtf8(trimmed(std::string_view(text).substr(0, commandLength)));
    log.job = std::move(job);
    forEachPair(std::string_view(text).substr(commandLength), '\t',
                [&](std::string type, std::string path) {
                    log.mounts.push_back({std::move(path), std::move(type)});
                });
    stableSort(log.mounts,
               [](const Mount& a, const Mount& b) { return a.path.size() > b.path.size(); });
}

void readNameRegion(RegionReader& in, const LogVersion& version, Log& log) {
    // Kept aside until the checksum has been seen.
    std::vector<std::pair<std::uint64_t, std::string>> names;
    while (!in.atEnd()) {
        const std::uint64_t id = in.u64();
        names.emplace_back(id, version.countedNames ? std::string(in.text(in.u32()))
                                                    : in.terminatedText());
    }
    for (const auto& [id, name] : names)
        log.addName(id, name);
}

/// Gives each record that lacks them its name and its mount point.
void nameRecords(Log& log, const Job& job) {
    const StringId unknown = log.intern("UNKNOWN");
    std::unordered_map<StringId, std::pair<StringId, StringId>> mountOfName;
    Checkpoints checkpoints(job);
    const auto name = [&](RecordKey& record, ModuleId module) {
        checkpoints.step();
        if (record.name == 0)
            record.name = log.nameOfId(record.id);
        if (record.name == 0 && module == ModuleId::Bgq)
            record.name = log.intern("darshan-bgq-record");
        if (record.mount != 0)
            return;
        const auto [entry, isNew] = mountOfName.try_emplace(record.name, unknown, unknown);
        if (isNew) {
            const auto mount = std::find_if(log.mounts.begin(), log.mounts.end(), [&](auto& one) {
                return log.strings[record.name].starts_with(one.path);
            });
            if (mount != log.mounts.end())
                entry->second = {log.intern(mount->path), log.intern(mount->fsType)};
        }
        record.mount = entry->second.first;
        record.fsType = entry->second.second;
    };
    for (Module& module : log.modules) {
        for (Record& record : module.entries)
            name(record, module.id);
        for (DxtRecord& record : module.traced)
            name(record, module.id);
    }
}

class RegionWalker {
public:
    RegionWalker(std::string_view file, std::size_t pieceBytes, Log& log, Diagnostics& diagnostics,
                 const Job& job)
        : m_file(file), m_pieceBytes(pieceBytes), m_header(readFileHeader(file, job)), m_log(log),
          m_diagnostics(diagnostics), m_job(job) {}

    void readAll() {
        const LogVersion& version = *m_header.version;
        m_log.job.logVersion = version.text;
        read("the job's description", placeOfJob(m_header, m_file.size()),
             [&](const StoredRegion& region) {
                 RegionReader in(region, m_job);
                 readJobRegion(in, version, m_log, m_diagnostics);
             });
        if (m_header.names.length > 0)
            read("the list of file names", m_header.names, [&](const StoredRegion& region) {
                RegionReader in(region, m_job);
                readNameRegion(in, version, m_log);
            });
        for (std::uint32_t slot = 0; slot < m_header.slots.size(); ++slot)
            readSlot(slot);
        if (!m_anyWhole)
            throw Error("no part of the log is whole: " + m_firstDamage);
        nameRecords(m_log, m_job);
    }

private:
    bool read(std::string_view what, RegionPlace place,
              const std::function<void(const StoredRegion&)>& parse) {
        try {
            if (place.offset < m_header.version->headerBytes())
                throw Damage("the header puts it in an impossible place");
            if (place.offset > m_file.size() || place.length > m_file.size() - place.offset)
                throw Damage(fmt::format("it needs {} bytes, but the file is cut off at byte {}",
                                         place.length, m_file.size()));
            parse({m_file.substr(place.offset, place.length), m_header.compression,
                   m_header.bigEndian});
            m_anyWhole = true;
            return true;
        } catch (const Damage& damage) {
            const std::string where = fmt::format("byte {}: {}", place.offset, damage.what());
            m_diagnostics.warn(
                {"damaged_region", fmt::format("{} is cut or corrupt and was left out", what)},
                where);
            if (m_firstDamage.empty())
                m_firstDamage = fmt::format("{} at {}", what, where);
            return false;
        }
    }

    void readSlot(std::uint32_t slot) {
        const RegionPlace place = m_header.slots[slot];
        const bool partial = (m_header.partialSlots >> slot & 1) != 0;
        const auto specs = moduleSpecs();
        const auto spec = std::find_if(specs.begin(), specs.end(), [&](const ModuleSpec& one) {
            return slot != 0 && one.slotNumbers[m_header.version->numbering] == slot;
        });
        if (spec == specs.end()) {
            if (place.length > 0)
                m_diagnostics.warn(
                    {"unknown_module",
                     fmt::format("the unknown module in slot {} was skipped", slot)});
            return;
        }
        Module module;
        module.id = spec->id;
        module.present = place.length > 0 || partial;
        module.partial = partial;
        module.version = m_header.slotVersions[slot];
        module.storedBytes = place.length;
        if (place.length > 0) {
            if (module.version < 1 || module.version > spec->newestVersion) {
                m_diagnostics.warn(
                    {"unknown_module_version",
                     fmt::format(
                         "the {} module was skipped: it has version {}, and the newest known is {}",
                         spec->name, module.version, spec->newestVersion)});
                return;
            }
            Diagnostics ofModule;
            const auto parse = [&](const StoredRegion& region) {
                if (isDxt(module.id))
                    return readDxtRecords(region, m_pieceBytes, module, m_log, ofModule, m_job);
                RegionReader in(region, m_job);
                readCounterRecords(in, module, m_log, ofModule);
            };
            if (!read(fmt::format("the {} module", spec->name), place, parse)) {
                m_log.module(spec->id).storedBytes = place.length;
                return;
            }
            m_diagnostics.add(ofModule);
        }
        m_log.module(spec->id) = std::move(module);
    }

    std::string_view m_file;
    std::size_t m_pieceBytes;
    FileHeader m_header;
    Log& m_log;
    Diagnostics& m_diagnostics;
    const Job& m_job;
    bool m_anyWhole = false;
    std::string m_firstDamage;
};

} // namespace

bool isBinaryLog(std::string_view head) noexcept {
    const std::string_view version = versionText(head);
    if (version.size() != 4 || head.size() == 4 || version[1] != '.' ||
        version.find_first_not_of("0123456789.") != std::string_view::npos)
        return false;
    // 1.x logs have no magic number, and a log that is cut or corrupt may have lost its own.
    return storedMagic(head) == kMagic || __builtin_bswap64(storedMagic(head)) == kMagic ||
           version.starts_with("1.2") || findLogVersion(version) != nullptr;
}

JobInfo readBinaryJob(std::string_view head) {
    const Job job;
    const FileHeader header = readFileHeader(head, job);
    const RegionPlace place = placeOfJob(header, head.size());
    RegionReader in({head.substr(place.offset, place.length), header.compression, header.bigEndian},
                    job);
    Log log;
    Diagnostics unused;
    readJobRegion(in, *header.version, log, unused);
    return std::move(log.job);
}

std::vector<std::string_view> splitBinaryLogs(std::string_view file, const Job& job) {
    std::vector<std::string_view> logs;
    for (;;) {
        job.checkpoint();
        const std::size_t end = endOfLog(readFileHeader(file, job), file.size());
        if (!isBinaryLog(file.substr(end)))
            break;
        logs.push_back(file.substr(0, end));
        file.remove_prefix(end);
    }
    logs.push_back(file);
    return logs;
}

void readBinaryLog(std::string_view file, std::size_t chunkBytes, Log& log,
                   Diagnostics& diagnostics, const Job& job) {
    RegionWalker(file, chunkBytes, log, diagnostics, job).readAll();
    completeLog(log, diagnostics);
}

} // namespace stallview::darshan
