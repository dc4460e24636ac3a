#pragma once

#include "core/formats/spinnaker/provenance.h"
#include "core/model/trace.h"

namespace stallview::spinnaker {

/// The databases that one script left.
struct Script {
    std::string name;     ///< unique among those that are open together
    ProvenancePtr global; ///< null if only data files are open
    SourceId globalSource = 0;
    std::vector<ProvenancePtr> data;       ///< one for each reset, in order
    std::vector<ProvenancePtr> superseded; ///< by the same reset's file in a later run folder

    /// The global database, then the data files; each once.
    [[nodiscard]] std::vector<ProvenancePtr> files() const;
};

/// Null for a source that is not provenance.
[[nodiscard]] ProvenancePtr provenanceOf(const Source& source);
[[nodiscard]] std::vector<Script> scriptsOf(const std::vector<Source>& sources);
/// Returns for each source the index of its script among scriptsOf().
[[nodiscard]] std::vector<std::uint32_t> scriptOfSources(const std::vector<Source>& sources);

/// "Run phase, reset 2": whichever of the two tell the counter from others in the script.
[[nodiscard]] std::string occasionOf(const Script& script, const Provenance& file,
                                     const Counter& counter);

} // namespace stallview::spinnaker
