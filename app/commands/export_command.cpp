#include "app/commands/command.h"

namespace stallview {

Command exportCommand() {
    return {.name = "export"};
}

} // namespace stallview
