#include "app/commands/command.h"

namespace stallview {

Command recordCommand() {
    return {.name = "record"};
}

} // namespace stallview
