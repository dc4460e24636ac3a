#pragma once

#include "app/commands/command.h"
#include "core/load/loader.h"

// The options that several commands share, and what follows from them.
namespace stallview {

enum class OutputStyle : std::uint8_t { Text, Json, Csv };

/// A command's own options derive from these. It offers only those that it adds.
struct CommonOptions {
    LoadRequest request; ///< its paths are the operands
    Job job;
    bool strict = false;
    bool demo = false;
    bool force = false;
    std::optional<Nanos> threshold;
    std::optional<std::string> from; ///< text, since it may count from the trace's start
    std::optional<std::string> to;
    OutputStyle style = OutputStyle::Text;

    [[nodiscard]] Nanos thresholdFor(const Trace& trace) const {
        return threshold.value_or(trace.rule.threshold);
    }
    /// An end that is not given is that of `fallback`.
    [[nodiscard]] TimeRange rangeIn(const Trace& trace,
                                    TimeRange fallback = TimeRange::all()) const;
};

/// Adds --jobs, --max-memory, --time-unit and --ignore-checksums.
void addBasicOptions(Command& command, CommonOptions& options);
/// Adds those of addBasicOptions(), and every option that changes how a file is read.
void addReadOptions(Command& command, CommonOptions& options);
/// Adds those of addReadOptions(), --clock-offset and --demo.
void addLoadOptions(Command& command, CommonOptions& options);
void addStrictOption(Command& command, CommonOptions& options);
/// Adds the FILE operands, those of addLoadOptions(), and --strict.
void addTraceOptions(Command& command, CommonOptions& options);
void addThresholdOption(Command& command, CommonOptions& options);
/// Adds --from and --to.
void addRangeOptions(Command& command, CommonOptions& options);
void addJsonOption(Command& command, CommonOptions& options);
/// Adds --json and --csv.
void addStyleOptions(Command& command, CommonOptions& options);

/// The place of `text`, in any case, among `names`. Throws UsageError that lists them.
std::size_t placeAmong(const std::vector<std::string>& names, const std::string& text);

/// A parser that gives the enumerator at the place of its text among `names`.
template <class Enum>
auto oneOf(const std::vector<std::string>& names) {
    return [names](const std::string& text) { return static_cast<Enum>(placeAmong(names, text)); };
}

/// Throws UsageError if `request` names no file.
void requireFiles(const LoadRequest& request);
/// Prints the trace's warnings. With --strict, throws Error if there are any.
void reportWarnings(const CommonOptions& options, const Trace& trace);
/// Loads with a progress bar on a terminal, then calls reportWarnings().
[[nodiscard]] TracePtr loadWithMessages(const CommonOptions& options, LoadRequest request);
[[nodiscard]] TracePtr loadOperands(const CommonOptions& options);

} // namespace stallview
