#pragma once

#include "core/formats/chrome/flows.h"
#include "core/formats/chrome/states.h"

// What the two stall rules share. Each keeps a builder's waits up to date with its slices, and
// works them out again only from the time that has changed.
namespace stallview::chrome {

/// What has changed in a builder since its waits were last brought up to date.
struct Changes {
    std::vector<Nanos> lanes; ///< from TraceBuilder::layOut()
    Nanos flowPoints = kEndless;
};

/// For each label, the label of a wait of one kind that is named after it.
class WaitLabels {
public:
    explicit WaitLabels(std::string_view kind) : m_kind(kind) {}

    /// Covers the builder's first `labelCount` labels.
    void extend(TraceBuilder& builder, std::size_t labelCount) {
        const StringId category = builder.intern(m_kind);
        while (m_labels.size() < labelCount) {
            const StringId name = builder.labels()[m_labels.size()].name;
            m_labels.push_back(
                builder.label({name != 0 ? name : category, category, state::Waiting}));
        }
    }
    [[nodiscard]] LabelId operator[](LabelId label) const noexcept { return m_labels[label]; }

private:
    std::string_view m_kind;
    std::vector<LabelId> m_labels;
};

} // namespace stallview::chrome
