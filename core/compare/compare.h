#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

#include <map>

namespace stallview {

/// The finished slices and the stalls of one name in one run.
struct NameTotals {
    std::uint64_t count = 0;
    Nanos total = 0;
    Nanos median = 0;
    Nanos stalled = 0;
    double variance = 0; ///< of one duration; 0 for fewer than two

    [[nodiscard]] bool exists() const noexcept { return count > 0 || stalled > 0; }
};

/// What a comparison needs of one run.
struct RunProfile {
    std::map<std::string, NameTotals, std::less<>> names;
    Nanos length = 0;
    Nanos time = 0; ///< in slices, over all lanes; nested ones count once
    Nanos stalled = 0;
};

[[nodiscard]] RunProfile profileRun(const Trace& trace, Nanos threshold, const Job& job = {});

/// How many events or steps each run did.
struct WorkDone {
    std::uint64_t a = 0;
    std::uint64_t b = 0;
    std::string unit; ///< "event"

    /// Empty unless both did some work, in one unit, and not the same amount.
    using Count = std::optional<std::pair<std::uint64_t, std::string>>;
    [[nodiscard]] static std::optional<WorkDone> ifDifferent(const Count& a, const Count& b);
};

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

struct ComparedName {
    std::string name;
    NameTotals a;
    NameTotals b;     ///< as recorded
    double scale = 1; ///< turns B's sums into sums for as much work as A did
    double share = 0; ///< of a run's time: the larger of the two
    Verdict verdict = Verdict::Same;

    [[nodiscard]] Change count() const noexcept;
    [[nodiscard]] Change total() const noexcept;
    [[nodiscard]] Change median() const noexcept;
    [[nodiscard]] Change stalled() const noexcept;
};

struct Comparison {
    Nanos lengthA = 0;
    Nanos lengthB = 0; ///< as recorded
    Change length;
    Change stalled;
    std::optional<WorkDone> work;   ///< set if B was scaled
    std::vector<ComparedName> rows; ///< the total that grew most first
};

/// With `work`, B is scaled to A's amount of it. A name that ran equally often in both is not,
/// since it does not depend on the amount.
[[nodiscard]] Comparison compareRuns(const RunProfile& a, const RunProfile& b,
                                     const std::optional<WorkDone>& work = {});

/// A sentence for the length, and for each name with 1% of the time or more, that grew by over
/// `percent`. Empty if the runs pass.
[[nodiscard]] std::vector<std::string> regressionsOver(const Comparison& comparison,
                                                       double percent);

/// The slice of `to` that is the same occurrence of its name as `ref` is in `from`, or the last
/// one if it has fewer. Empty if it has none.
[[nodiscard]] std::optional<SliceRef> counterpartOf(const Trace& from, SliceRef ref,
                                                    const Trace& to, const Job& job = {});

} // namespace stallview
