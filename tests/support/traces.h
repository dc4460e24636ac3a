#pragma once

#include "core/formats/format.h"

namespace stallview::test {

/// Runs a format's reader on bytes in memory.
[[nodiscard]] Trace readBytes(const Format& format, std::string bytes,
                              const ReadOptions& options = {}, const Job& job = {});

/// Everything in a trace but its sources' paths, as text with a line for each record. Two traces
/// with equal dumps look the same to a user.
[[nodiscard]] std::string dump(const Trace& trace);

/// The message of the Error that `action` throws, or "(nothing thrown)".
[[nodiscard]] std::string errorOf(const std::function<void()>& action);

} // namespace stallview::test
