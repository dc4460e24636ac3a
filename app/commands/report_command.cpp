#include "app/commands/command.h"

namespace stallview {

Command reportCommand() {
    return {.name = "report"};
}

} // namespace stallview
