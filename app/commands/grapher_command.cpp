#include "app/commands/command.h"

namespace stallview {

Command grapherCommand() {
    return {.name = "grapher"};
}

} // namespace stallview
