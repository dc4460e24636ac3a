#pragma once

#include "core/formats/chrome/arguments.h"
#include "core/import/event_batch.h"
#include "core/import/file_facts.h"
#include "core/import/origin.h"

#include <map>

namespace stallview::chrome {

struct MetadataEvent {
    std::string name;
    std::string pid;
    std::string tid;
    std::string arguments;
};

/// Reads what a document says of itself, in M events and in the members of its top-level object.
/// Both may come at any point, and the last wins.
class Metadata {
public:
    explicit Metadata(Origin origin) : m_origin(std::move(origin)) {}

    void addEvent(const MetadataEvent& event, Diagnostics& diagnostics);
    void addMember(const std::string& key, std::string_view json, Diagnostics& diagnostics);

    /// Puts the threads that a conversion split back together.
    void rejoinThreads(std::vector<TrackKey>& tracks) const;

    /// Returns all that has been said so far.
    [[nodiscard]] const FileFacts& facts();

private:
    void addFact(const std::string& key, std::string_view json);
    void addSample(std::string_view json, Diagnostics& diagnostics);
    void readRecordedRule(std::string_view arguments, Diagnostics& diagnostics);

    Origin m_origin;
    FileFacts m_facts;
    std::optional<Nanos> m_smdebugStart;
    std::optional<Nanos> m_kinetoBase;
    std::optional<Nanos> m_vizTracerBase;
    std::optional<Nanos> m_clangBase;
    std::optional<std::int64_t> m_rank;
    std::map<std::pair<std::string, std::string>, std::string> m_wholeThreads; // by pid and tid
    std::shared_ptr<const StackFrames> m_frames = std::make_shared<StackFrames>();
};

} // namespace stallview::chrome
