#include "app/commands/command.h"

namespace stallview {

Command sqlCommand() {
    return {.name = "sql"};
}

} // namespace stallview
