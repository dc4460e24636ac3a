#pragma once

#include "core/formats/spinnaker/counters.h"
#include "core/formats/spinnaker/database/database_image.h"
#include "core/model/diagnostics.h"
#include "core/model/source.h"
#include "core/sqlite/untrusted_file.h"

#include <algorithm>
#include <array>
#include <map>

namespace stallview::spinnaker {

enum class Generation : std::uint8_t { Flat, Tables, Split, SplitResets };
[[nodiscard]] std::string generationName(Generation generation);

/// One stretch of a timer category. Stages tile the script.
struct Stage {
    std::optional<std::int64_t> id; ///< empty for one that only its timers imply
    std::string category;
    std::optional<Nanos> recorded; ///< empty if it never closed, or is implied
    bool machineOn = false;
    std::optional<std::int64_t> run;
    std::optional<std::int64_t> loop;
    std::optional<std::int64_t> reset;
    std::vector<std::size_t> timers; ///< indices, in order

    TimeRange range; ///< on the timeline
    Nanos timed = 0; ///< the sum of its timers

    [[nodiscard]] bool isOpen() const noexcept { return id && !recorded; }
    /// Stages between runs carry the number of the next one, which may never begin.
    [[nodiscard]] bool isPartOfRun() const;
    /// The user's own code between calls, which the tools do not set out to time.
    [[nodiscard]] bool isUserCode() const { return category == "Waiting" && timers.empty(); }
    [[nodiscard]] Nanos unaccounted() const {
        return isUserCode() ? 0 : std::max<Nanos>(0, recorded.value_or(0) - timed);
    }
};

/// One use of an algorithm.
struct Timer {
    enum class Outcome : std::uint8_t { Done, Skipped, Failed };

    std::int64_t id = 0;
    std::size_t stage = 0; ///< index
    std::string algorithm;
    std::string work; ///< empty before 7.0
    Nanos duration = 0;
    std::optional<std::string> reason;

    Outcome outcome = Outcome::Done;
    Nanos start = 0;                    ///< always an estimate
    std::optional<std::size_t> logLine; ///< the index of the line that it logged as it ended

    [[nodiscard]] TimeRange range() const noexcept { return {start, start + duration}; }
    [[nodiscard]] bool isSimulation() const;
    [[nodiscard]] bool isBufferExtraction() const;
    [[nodiscard]] std::string outcomeName() const;
};

struct LogLine {
    std::string stamp; ///< local time, as stored
    std::int64_t level = 0;
    std::string message;
    Nanos time = 0; ///< on the timeline
};

/// What a panel shows of a database, for saying why it has nothing.
enum class Part : std::uint8_t {
    Timers,
    Stages,
    Log,
    Routers,
    Monitors,
    Cores,
    // The rest are shown as stored.
    Versions,   ///< description, value
    Power,      ///< run, description, value
    Connectors, ///< pre, post, type, description, value
    Gatherers,  ///< x, y, address, bytes, transfer, description, value
    Boards,     ///< address, x, y
    Reports,    ///< message
    Other,      ///< category, description, value
};
[[nodiscard]] Part partOf(Scope scope);

/// One database, in the same form for every generation.
struct Provenance final : FormatData {
    std::string path;
    Generation generation = Generation::SplitResets;
    bool isGlobal = false; ///< has the script's timers and log
    bool isData = false;   ///< has one reset's counters; the single-file generations are both
    DatabaseImage image;
    Schema schema;
    Diagnostics diagnostics;

    std::vector<Stage> stages;
    std::vector<Timer> timers;
    std::vector<LogLine> log;
    std::map<std::int64_t, std::string> levelNames;

    std::array<CounterSet, 3> counterSets{CounterSet(Scope::Router), CounterSet(Scope::Monitor),
                                          CounterSet(Scope::Core)};
    std::vector<std::pair<Place, StringId>> coreNames; ///< sorted by place
    StringTable coreNameTexts;

    std::map<Part, std::vector<std::vector<Value>>> rows;
    std::map<Part, std::string> missing; ///< why a part could not be read

    [[nodiscard]] const CounterSet& counters(Scope scope) const {
        return counterSets[static_cast<std::size_t>(scope)];
    }
    [[nodiscard]] CounterSet& counters(Scope scope) {
        return counterSets[static_cast<std::size_t>(scope)];
    }
    /// The tools before 7.0 stored only the fraction of a second of each timer.
    [[nodiscard]] bool hasLostSeconds() const {
        return generation == Generation::Flat || schema.hasColumn("timer_provenance", "the_value");
    }
    /// NULL for a core that has no name.
    [[nodiscard]] Value coreName(Place core) const;
    [[nodiscard]] std::string levelName(std::int64_t level) const;
    [[nodiscard]] std::string fileName() const;
    /// The reset whose counters these are, which only the file's name tells.
    [[nodiscard]] std::int64_t reset() const;
    /// N of the `run_N` folder that holds the file, or 0.
    [[nodiscard]] std::int64_t runFolder() const;
    /// The report folder, which the files of one script share.
    [[nodiscard]] std::string scriptFolder() const;

    [[nodiscard]] std::string save() const override;
    [[nodiscard]] static std::shared_ptr<const Provenance> restore(std::string_view bytes,
                                                                   const Job& job);
};

using ProvenancePtr = std::shared_ptr<const Provenance>;

/// Whether any of these tables is one that only provenance has.
[[nodiscard]] bool isProvenance(const DatabaseOutline& outline);
/// Masks secrets in all that it keeps, the image too. Throws SqliteError for a corrupt image.
[[nodiscard]] ProvenancePtr readProvenance(std::string path, DatabaseImage image, const Job& job);

/// The digits that follow `prefix`, if they are all that does.
[[nodiscard]] std::optional<std::int64_t> numberAfter(std::string_view prefix,
                                                      std::string_view text);
[[nodiscard]] inline Value valueOrNull(std::optional<std::int64_t> number) {
    return number ? Value(*number) : Value();
}

} // namespace stallview::spinnaker
