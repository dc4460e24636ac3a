#include "app/commands/command_line.h"

#include "app/commands/common_options.h"
#include "app/commands/help_text.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/version.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

/// Empty when the words ask for help.
std::optional<Arguments> parseArguments(const Command& command,
                                        std::span<const std::string> words) {
    // Operands are taken as leftovers, since CLI11 would split one that looks like "[a,b]".
    const auto dashes = std::find(words.begin(), words.end(), "--");
    CLI::App parser;
    parser.allow_extras();
    std::vector<CLI::Option*> parsed;
    for (const Option& option : command.options) {
        const std::string names =
            (option.letter != 0 ? fmt::format("-{},", option.letter) : "") + "--" + option.name;
        parsed.push_back(option.valueName.empty() ? parser.add_flag(names)
                                                  : parser.add_option(names)->expected(1));
        parsed.back()
            ->required(option.required)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
    try {
        parser.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
    } catch (const CLI::CallForHelp&) {
        return {};
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    Arguments arguments{parser.remaining()};
    for (const std::string& word : arguments.operands) {
        if (word.size() > 1 && word[0] == '-')
            throw UsageError("there is no option " + word);
    }
    if (dashes != words.end())
        arguments.operands.insert(arguments.operands.end(), dashes + 1, words.end());
    for (std::size_t i = 0; i < parsed.size(); ++i) {
        const Option& option = command.options[i];
        if (parsed[i]->count() > 1 && !option.repeatable && !option.valueName.empty())
            throw UsageError("--" + option.name + " is given more than once");
        if (parsed[i]->count() > 0)
            arguments.options[option.name] = parsed[i]->results();
    }

    const auto count = static_cast<int>(arguments.operands.size());
    const bool operandsImplied =
        command.minOperands == 1 && (arguments.has("demo") || arguments.has("view"));
    if (count < command.minOperands && !operandsImplied)
        throw UsageError(fmt::format("{} needs {}", command.name, command.operandName));
    if (command.maxOperands >= 0 && count > command.maxOperands)
        throw UsageError(fmt::format("\"{}\" is one argument too many", arguments.operands.back()));
    checkCommonOptions(arguments);
    return arguments;
}

int dispatch(const Command& command, std::span<const std::string> words,
             std::span<const Command> subcommands) {
    try {
        if (command.runRaw)
            return command.runRaw(words);
        if (const std::optional<Arguments> arguments = parseArguments(command, words))
            return command.run(*arguments);
        printResult(helpOf(command, subcommands));
        return ExitDone;
    } catch (const UsageError& error) {
        printMessage(error.what());
        fmt::print(stderr, "See: stallview {}{}--help\n", command.name,
                   command.name.empty() ? "" : " ");
        return ExitUsage;
    } catch (const std::bad_alloc&) {
        printMessage("there is not enough memory for this");
    } catch (const std::exception& error) {
        printMessage(error.what());
    }
    return ExitFailed;
}

} // namespace

int runCommandLine(std::span<const std::string> words, const Command& window) {
    const std::string program = words.empty() ? "" : words.front();
    words = words.subspan(words.empty() ? 0 : 1);
    if (std::filesystem::path(program).filename() == "edmStreamStallGrapher.py")
        return dispatch(grapherCommand(), words, {});
    const std::string first = words.empty() ? "" : words.front();
    if (first == "--version") {
        fmt::print("stallview {}\n", version());
        return ExitDone;
    }
    const std::vector<Command> commands = allCommands();
    for (const Command& command : commands) {
        if (command.name == first)
            return dispatch(command, words.subspan(1), {});
    }
    return dispatch(window, words, commands);
}

} // namespace stallview
