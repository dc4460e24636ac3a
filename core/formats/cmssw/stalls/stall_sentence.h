#pragma once

#include "core/diagnosis/explanation.h"
#include "core/formats/cmssw/stalls/activity.h"
#include "core/formats/cmssw/vocabulary.h"

namespace stallview::cmssw {

/// A part of a stall and what it is put down to.
struct Blame {
    Activity activity; ///< cut to that part
    WaitKind kind = WaitKind::Unexplained;
};

/// Sets the sentence and the blamed slices.
void describeStall(const Trace& trace, const Stall& stall, const std::vector<Blame>& blames,
                   Explanation& explanation);

} // namespace stallview::cmssw
