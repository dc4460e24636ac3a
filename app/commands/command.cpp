#include "app/commands/command.h"

namespace stallview {

std::optional<std::string> Arguments::value(std::string_view name) const {
    const auto found = options.find(name);
    if (found == options.end() || found->second.empty())
        return {};
    return found->second.back();
}

std::vector<std::string> Arguments::values(std::string_view name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::vector<std::string>{} : found->second;
}

std::vector<Command> allCommands() {
    return {infoCommand(),    stallsCommand(), whyCommand(),     eventsCommand(),
            sqlCommand(),     exportCommand(), convertCommand(), reportCommand(),
            compareCommand(), recordCommand(), grapherCommand()};
}

} // namespace stallview
