#pragma once

#include "core/model/slice.h"

#include <optional>
#include <string>
#include <string_view>

// What slices' arguments say, as typed facts. Only this file knows the producers' keys, and a
// format that has no arguments of its own writes these.
namespace stallview {

/// Returns the number under which a launch and its work are joined, from the JSON text of their
/// correlation id. It is 0 for none.
[[nodiscard]] std::uint64_t correlationKey(std::string_view value);
/// Returns the correlationKey() of "correlation" or "correlation_id".
[[nodiscard]] std::uint64_t correlationIn(std::string_view arguments);

struct CollectiveFacts {
    std::string operation;                ///< "Collective name": "allreduce"
    std::string group;                    ///< "Process Group Name"
    std::uint64_t members = 0;            ///< "Group size", or from "Process Group Ranks"
    std::optional<std::int64_t> sequence; ///< "Seq"
    std::optional<std::int64_t> bytes;    ///< the larger of "In msg nelems" and "Out msg nelems"

    [[nodiscard]] bool empty() const noexcept { return operation.empty() && group.empty(); }
    /// What a link carries for each byte of the message, by the convention of NCCL's benchmarks.
    [[nodiscard]] double busFactor() const;
};
[[nodiscard]] CollectiveFacts collectiveFactsIn(std::string_view arguments);

struct OperatorFacts {
    std::string shapes; ///< of its tensor inputs: "[128, 768], [768, 3072]"
    /// Of a matrix multiply or a convolution whose shapes were recorded; else 0.
    double floatingPointOperations = 0;
};
[[nodiscard]] OperatorFacts operatorFactsIn(std::string_view name, std::string_view arguments);

struct MemoryInUse {
    std::int64_t device = 0; ///< negative for the CPU
    double bytes = 0;
};
/// Returns what a MemoryEvent says, if it gives a total.
[[nodiscard]] std::optional<MemoryInUse> memoryIn(std::string_view arguments);

} // namespace stallview
