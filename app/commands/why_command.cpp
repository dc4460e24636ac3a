#include "app/commands/command.h"

namespace stallview {

Command whyCommand() {
    return {.name = "why"};
}

} // namespace stallview
