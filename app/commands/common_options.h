#pragma once

#include "app/commands/command.h"
#include "core/load/loader.h"

// Options that several commands share, each beside the function that reads it.
namespace stallview {

/// Joins lists of options.
[[nodiscard]] std::vector<Option> operator+(std::vector<Option> a, const std::vector<Option>& b);

/// The place of the option's value, in any case, among `choices`; `fallback` if it is not given.
/// Throws UsageError that lists them.
std::size_t choiceOf(const Arguments& arguments, const std::string& name,
                     const std::vector<std::string>& choices, std::size_t fallback = 0);

/// --jobs, --max-memory, --strict, --time-unit, --clock-offset, --wait-name, --demo
[[nodiscard]] std::vector<Option> loadOptions();
[[nodiscard]] Job jobOf(const Arguments& arguments);
[[nodiscard]] LoadRequest requestOf(const Arguments& arguments);
/// Prints the trace's warnings. With --strict, throws Error if there are any.
void reportWarnings(const Arguments& arguments, const Trace& trace);
/// Loads with a progress bar on a terminal, then calls reportWarnings().
[[nodiscard]] TracePtr loadWithMessages(const Arguments& arguments, LoadRequest request);
[[nodiscard]] TracePtr loadOperands(const Arguments& arguments);
/// The files that an output must not overwrite. The operands are among them, since a reopened
/// export names the files that it was made from, and not itself.
[[nodiscard]] std::vector<std::string> inputPaths(const Arguments& arguments, const Trace& trace);

/// --threshold
[[nodiscard]] std::vector<Option> thresholdOption();
[[nodiscard]] Nanos thresholdOf(const Arguments& arguments, const Trace& trace);

/// --from, --to
[[nodiscard]] std::vector<Option> rangeOptions();
/// An end that is not given is that of `fallback`.
[[nodiscard]] TimeRange rangeOf(const Arguments& arguments, const Trace& trace,
                                TimeRange fallback = TimeRange::all());

enum class OutputStyle : std::uint8_t { Text, Json, Csv };
/// --json
[[nodiscard]] std::vector<Option> jsonOption();
/// --json, --csv
[[nodiscard]] std::vector<Option> styleOptions();
[[nodiscard]] OutputStyle styleOf(const Arguments& arguments);

/// Throws UsageError for a bad value of any option above, so that no one waits for a load first.
void checkCommonOptions(const Arguments& arguments);

} // namespace stallview
