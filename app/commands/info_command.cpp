#include "app/commands/command.h"

namespace stallview {

Command infoCommand() {
    return {.name = "info"};
}

} // namespace stallview
