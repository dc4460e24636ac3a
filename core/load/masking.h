#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// Masks the secrets in a trace's metadata, names, arguments and diagnostics; see
/// core/base/secrets.h. Arguments are masked when they are asked for.
void maskSecrets(Trace& trace, const Job& job);

} // namespace stallview
