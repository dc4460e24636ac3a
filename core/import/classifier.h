#pragma once

#include "core/import/event_batch.h"
#include "core/import/producers/producer.h"

#include <map>

namespace stallview {

/// What the producers' tables say of a name and category.
struct SliceMeaning {
    StateId state = state::Running;
    SliceRole role = SliceRole::None;
    std::optional<LaneRole> lane;
};

struct LaneMeaning {
    LaneRole role = LaneRole::Worker;
    std::string device;
    StateId work = state::Compute;
    /// Its slices are a device's work. That is so of every Device lane, and of a worker that only
    /// copies or communicates in a file where nothing computes.
    bool holdsDeviceWork = false;
    friend bool operator==(const LaneMeaning&, const LaneMeaning&) = default;
};

/// The names with which a user corrects the tables. Each may have `*` for any text.
struct NameOverrides {
    std::optional<std::vector<std::string>> waits; ///< in place of the tables' own
    std::vector<std::string> communication;        ///< beside the tables' own
};

/// Applies the producers' tables. A call costs about a microsecond, so keep each result.
class Classifier {
public:
    explicit Classifier(NameOverrides overrides = {}) : m_overrides(std::move(overrides)) {}

    [[nodiscard]] SliceMeaning slice(std::string_view name, std::string_view category,
                                     BatchLabel::Use use = BatchLabel::Use::Slice);
    /// For a slice that is known to be on a device, whose kind of work is `usual` unless its name
    /// says otherwise.
    [[nodiscard]] SliceMeaning deviceWork(std::string_view name, StateId usual) const;

private:
    NameOverrides m_overrides;
    /// For each category met, the positions of the rules that apply to it.
    std::map<std::string, std::vector<std::size_t>, std::less<>> m_rulesOfCategory;
};

/// Empty if no table has a rule for the lane.
[[nodiscard]] std::optional<LaneMeaning> meaningOfLane(std::string_view process,
                                                       std::string_view thread);
/// The first producer whose signature matches one of `signs`, or null.
[[nodiscard]] const Producer* producerWith(const std::vector<std::string_view>& signs);

/// The key in Source::meta whose value is the name of the file's producer.
inline constexpr std::string_view kProducerKey = "producer";
/// Null if no producer was recognised.
[[nodiscard]] const Producer* producerOf(const Source& source);

} // namespace stallview
