#include "app/commands/command.h"

namespace stallview {

Command convertCommand() {
    return {.name = "convert"};
}

} // namespace stallview
