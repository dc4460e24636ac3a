#pragma once

#include "core/formats/format.h"

namespace stallview {

/// A binary format whose files grow at their end, and whose reader takes them piece by piece. A
/// followed file of any other binary format is read again whole when it changes.
class StreamedFormat : public Format {};

} // namespace stallview
