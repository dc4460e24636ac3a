#pragma once

#include "core/import/flows.h"
#include "core/import/launches.h"

namespace stallview {

/// What has changed in a builder since its waits were last brought up to date.
struct Changes {
    std::vector<Nanos> lanes; ///< for each lane the earliest change to its slices, or kEndless
    Nanos flowPoints = kEndless;
    bool roles = false; ///< a lane has another role or group than before
};

/// What an EventSink has gathered from its file, laid out and in the file's own times.
struct ImportedEvents {
    TraceBuilder& builder;
    Flows& flows;
    Launches& launches;
};

/// Decides where the lanes of one event file wait. The diagnosis implements it.
class WaitRules {
public:
    virtual ~WaitRules() = default;

    /// Brings the builder's rule and waits up to date, from the earliest time that has changed.
    virtual void update(const ImportedEvents& events, Changes changes, const Job& job) = 0;
    /// Adds what holds only while the file ends where it does now. `builder` is about to be built.
    virtual void addOpenWaits(TraceBuilder& builder) const = 0;
    /// Warns of records that cannot be true. Called once, when the file has ended.
    virtual void checkHealth(const ImportedEvents& events) const = 0;
};

} // namespace stallview
