#include "app/commands/command.h"

namespace stallview {

Command stallsCommand() {
    return {.name = "stalls"};
}

} // namespace stallview
