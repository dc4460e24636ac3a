#pragma once

#include "core/formats/chrome/arguments.h"
#include "core/formats/chrome/event_batch.h"
#include "core/formats/chrome/origin.h"
#include "core/model/source.h"

#include <map>

namespace stallview::chrome {

struct Naming {
    std::string name;
    std::string labels;
    std::int64_t sortIndex = 0;
};

/// An entry of the top-level `samples`.
struct Sample {
    Nanos time = 0;
    std::optional<std::string> pid;
    std::string tid;
    std::string name;
    std::string arguments; ///< as stored
};

/// What a file says of itself, in M events and in the members of its top-level object. Both may
/// come at any point, and the last wins.
class Metadata {
public:
    explicit Metadata(Origin origin) : m_origin(std::move(origin)) {}

    void addEvent(const MetadataEvent& event);
    void addMember(const std::string& key, std::string_view json, Diagnostics& diagnostics);

    [[nodiscard]] const Naming& process(const std::string& pid) const;
    [[nodiscard]] const Naming& thread(const std::string& pid, const std::string& tid) const;
    /// Its phases merge with those of other files by name.
    [[nodiscard]] bool isSmdebug() const { return m_origin.isSmdebug || m_smdebugStart; }
    /// What smdebug calls a process.
    [[nodiscard]] std::string phase(const std::string& pid) const;
    [[nodiscard]] std::string node() const;
    [[nodiscard]] Nanos timeBase() const;
    [[nodiscard]] const std::vector<std::pair<std::string, Value>>& facts() const {
        return m_facts;
    }
    [[nodiscard]] const std::vector<Sample>& samples() const { return m_samples; }
    [[nodiscard]] std::shared_ptr<const StackFrames> frames() const { return m_frames; }

private:
    void addFact(const std::string& key, std::string_view json);
    void addSample(std::string_view json, Diagnostics& diagnostics);

    Origin m_origin;
    std::unordered_map<std::string, Naming> m_processes;
    std::map<std::pair<std::string, std::string>, Naming> m_threads;
    std::optional<Nanos> m_smdebugStart;
    std::optional<Nanos> m_kinetoBase;
    std::optional<Nanos> m_clangBase;
    std::optional<std::int64_t> m_rank;
    std::vector<std::pair<std::string, Value>> m_facts;
    std::vector<Sample> m_samples;
    std::shared_ptr<const StackFrames> m_frames = std::make_shared<StackFrames>();
};

} // namespace stallview::chrome
