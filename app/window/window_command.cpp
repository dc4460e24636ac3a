#include "app/window/window_command.h"

namespace stallview {

Command windowCommand() {
    return {};
}

} // namespace stallview
