#pragma once

#include "core/base/shared_list.h"
#include "core/formats/cmssw/step.h"
#include "core/model/source.h"

#include <optional>

namespace stallview::cmssw {

/// The arguments of a log's slices. All the slices of one event share an entry. Copying shares the
/// full pages.
class EventTable final : public ArgumentSource {
public:
    struct Entry {
        EventId id;
        std::optional<std::uint32_t> moduleId;
        std::optional<std::uint32_t> requester; ///< of a delayed read: a place in the module labels
    };

    ArgumentRef add(const Entry& entry);
    /// For numbers that the log gives only after the slices that they belong to.
    void setId(ArgumentRef ref, EventId id);
    void setModuleLabels(std::vector<std::string> labels) { m_moduleLabels = std::move(labels); }
    [[nodiscard]] const std::string& moduleLabel(std::uint32_t place) const {
        return m_moduleLabels[place];
    }
    /// Reference 0 is an empty entry.
    [[nodiscard]] Entry operator[](ArgumentRef ref) const noexcept;

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override;

private:
    SharedList<Entry, 1024> m_entries;
    std::vector<std::string> m_moduleLabels;
};

/// The numbers in a slice's arguments, which may have come back from an export.
[[nodiscard]] EventId eventIdIn(std::string_view json);
/// The label of the module that a delayed read was for. Empty if the arguments do not say.
[[nodiscard]] std::string_view requesterIn(std::string_view json);

} // namespace stallview::cmssw
