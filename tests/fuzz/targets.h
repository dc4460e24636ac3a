#pragma once

#include "core/base/error.h"
#include "core/formats/format.h"

// What the fuzzer runs, and fuzz_replay_test replays. An Error is a fine answer to bad input. Any
// other exception is a finding, such as the BrokenProperty that a wrong result causes.
namespace stallview::test {

/// Much of a file is interpreted only when someone looks at it. The fuzzer gets through more inputs
/// by making one use of each, which the input's bytes choose.
enum class Uses : std::uint8_t { One, All };

struct FuzzTarget {
    std::string name;
    std::size_t maxBytes = 0;
    /// Returns whether the input was read, and not refused.
    std::function<bool(std::string_view bytes, Uses uses)> run;
};

[[nodiscard]] std::vector<FuzzTarget> fuzzTargets();

bool fuzzFormat(const Format& format, std::string_view bytes, Uses uses);
bool fuzzContainers(std::string_view bytes, Uses uses);
bool fuzzArguments(std::string_view text, Uses uses);
bool fuzzView(std::string_view json, Uses uses);

/// On one thread, so that an input always takes the same path.
inline const Job kFuzzJob{.threads = 1, .memoryLimit = std::uint64_t{3} << 30};

/// False if `action` throws an Error.
bool succeeds(const std::function<void()>& action);

/// A good input as the loader would give it.
[[nodiscard]] TracePtr traceOfBytes(std::string bytes);

} // namespace stallview::test
