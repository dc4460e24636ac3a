#pragma once

#include "core/model/trace.h"

namespace stallview {

/// Gives roles to the lanes and labels of an event trace that was stored without them. Its states
/// stay as they were.
void deriveRoles(Trace& trace);

} // namespace stallview
