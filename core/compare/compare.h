#pragma once

#include "core/compare/early_end.h"

namespace stallview {

/// A quantity in both runs.
struct Change {
    double a = 0;
    double b = 0; ///< for as much work as A did

    [[nodiscard]] double difference() const noexcept { return b - a; }
    /// 0.1 is 10% more. Empty if A has none.
    [[nodiscard]] std::optional<double> ratio() const noexcept;
    [[nodiscard]] bool exceeds(double percent) const noexcept;
};

enum class Verdict : std::uint8_t { Slower, Faster, WithinSpread, Same, New, Vanished };

/// One name in one run, as recorded.
struct NameTotals {
    std::uint64_t count = 0;
    Nanos total = 0;
    Nanos median = 0;
    Nanos stalled = 0;
    std::int64_t bytes = 0;
    std::set<std::string> spellings; ///< the names that its slices have in the trace
};

/// A row of the comparison. Its changes leave out the margins, and scale only the steady part.
struct ComparedName {
    std::string name;  ///< unique among the rows
    std::string where; ///< "host", "GPU" or an I/O layer; empty for a cause that is no slice
    NameTotals a;
    NameTotals b;
    Change count;
    Change total;
    Change own;
    Change stalled;
    /// The wall time that it accounts for, by its own time and the waiting that it causes.
    Change cost;
    Verdict verdict = Verdict::Same;
};

/// A sum that the gate tests.
struct GatedSum {
    std::string subject;
    SamplePair samples;
    double shareA = 0; ///< of the time in A's slices
    double shareB = 0;
    double cost = 0;       ///< the lesser of its row's; 0 if it is no part of the headline
    double costChange = 0; ///< of its row
    bool onlyWaits = false;
    bool isOnDevice = false;
    Change own; ///< of its row; 0 unless it is that row's steady time
};

/// One kind of time in a step, event or job of each run.
struct BudgetChange {
    std::string kind;
    bool lost = false;
    Nanos a = 0;
    Nanos b = 0;
};

/// What is left of a RunProfile once its names are rows.
struct ComparedRun {
    std::uint64_t units = 1;
    Nanos timePerUnit = 0;
    Nanos length = 0; ///< without the margins
    TimeApart apart;
    std::optional<double> bytesPerSecond;
    std::vector<Finding> ownFindings; ///< the warnings and problems that the other run lacks
    std::optional<EarlyEnd> earlyEnd;
};

struct Comparison {
    std::string unit = "job"; ///< "step", "event" or "job"
    ComparedRun a;
    ComparedRun b;
    /// The unit that the runs did different numbers of, even if B was not scaled. May be empty.
    std::string unevenUnit;
    SamplePair unitTimes; ///< empty where the units overlap, as events do
    Change length;
    Change stalled;
    /// Start-up, shut-down and the time between steps, for the gate.
    Change outside;
    std::vector<BudgetChange> budget; ///< the parts add up to each run's timePerUnit
    /// The cost that grew most comes first, or the one that fell most if isClearlyFaster().
    std::vector<ComparedName> rows;
    std::vector<GatedSum> gated;

    /// The time for a step, an event or the job.
    [[nodiscard]] Change headline() const noexcept;
    [[nodiscard]] bool isClearlyFaster() const noexcept;
    [[nodiscard]] bool isScaled() const noexcept { return a.units != b.units; }
};

struct CompareSettings {
    Nanos threshold = 0;
    bool normalise = true; ///< false compares whole jobs if their steps or events differ in number
};

/// Whether the traces are of one format, or both of event formats.
[[nodiscard]] bool areComparable(const Trace& a, const Trace& b);
/// Throws Error unless areComparable().
[[nodiscard]] Comparison compareTraces(const TracePtr& a, const TracePtr& b,
                                       const CompareSettings& settings, const Job& job = {});
/// The profiles must be in one unit, and have at least one of it.
[[nodiscard]] Comparison compareProfiles(RunProfile a, RunProfile b, const Job& job = {});

} // namespace stallview
