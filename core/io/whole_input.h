#pragma once

#include "core/base/job.h"
#include "core/io/byte_source.h"

namespace stallview {

/// For a format that cannot be read in pieces: appends all that `source` has for now to `bytes`.
/// Throws Error before that passes the job's memory limit.
void appendRest(std::string& bytes, ByteSource& source, const Job& job);

} // namespace stallview
