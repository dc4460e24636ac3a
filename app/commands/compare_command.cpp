#include "app/commands/command.h"

namespace stallview {

Command compareCommand() {
    return {.name = "compare"};
}

} // namespace stallview
