#pragma once

namespace stallview {

/// Starts Qt without a display, for commands that need fonts or widgets to draw. Call it on the
/// main thread, as late as possible; further calls do nothing.
void startHeadlessQt();

} // namespace stallview
