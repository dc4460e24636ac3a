#include "app/commands/command.h"

namespace stallview {

Command eventsCommand() {
    return {.name = "events"};
}

} // namespace stallview
