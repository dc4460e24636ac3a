#include "app/commands/command.h"

#include "app/commands/grapher_words.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/version.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <filesystem>

namespace stallview {
namespace {

/// Parses the words, which runs their command, or prints the help or the version.
void parseAndRun(CLI::App& program, std::vector<std::string> words) {
    const std::string first = words.empty() ? "" : words.front();
    // Only the first word names a command. Any later one that looks like it is a file.
    for (CLI::App* command : program.get_subcommands({}))
        command->disabled(command->get_name() != first);
    if (first == "grapher")
        words = spellOutGrapherWords(words);
    try {
        program.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
        printResult(program.help());
    } catch (const CLI::CallForVersion& version) {
        printResult(std::string(version.what()) + "\n");
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
}

} // namespace

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::string& footer) {
    CLI::App* app = m_app->add_subcommand(name, summary);
    app->group("Commands, which need no display (stallview COMMAND --help)")->footer(footer);
    return {*app, *m_status};
}

void Command::setAction(std::function<int()> action) {
    m_app->callback([app = m_app, status = m_status, run = std::move(action)] {
        if (app->get_subcommands().empty())
            *status = run();
    });
}

void Command::flag(const std::string& names, const std::string& help,
                   std::function<void()> onGiven) {
    m_app->add_flag_callback(names, std::move(onGiven), help)->disable_flag_override();
}

void Command::option(const Option& option, TakeValue take) {
    const std::string name = option.names.substr(option.names.find(',') + 1);
    const bool repeats = option.occurs == Option::Repeatedly;
    const auto takeAll = [name, repeats, takeOne = std::move(take)](const CLI::results_t& values) {
        if (values.size() > 1 && !repeats)
            throw UsageError(name + " is given more than once");
        try {
            std::for_each(values.begin(), values.end(), takeOne);
        } catch (const UsageError& error) {
            throw UsageError(name + ": " + error.what());
        }
        return true;
    };
    CLI::Option* added = m_app->add_option(option.names, CLI::callback_t(takeAll), option.help);
    added->type_name("value")->take_all()->required(option.occurs == Option::Once);
    added->option_text(option.valueName.empty() ? " " : option.valueName);
    // An open-ended count would make CLI11 split an operand that looks like "[a,b]".
    if (repeats && added->get_positional())
        added->expected(CLI::detail::expected_max_vector_size,
                        CLI::detail::expected_max_vector_size);
}

int runCommandLine(std::vector<std::string> words, void (*define)(Command& program)) {
    if (!words.empty() && std::filesystem::path(words[0]).filename() == "edmStreamStallGrapher.py")
        words[0] = "grapher";
    else if (!words.empty())
        words.erase(words.begin());

    CLI::App app("Shows where a parallel job waited, and why. With no command it opens the window.",
                 "stallview");
    app.set_help_flag("-h,--help", "Print this help");
    app.set_version_flag("--version", "stallview " + std::string(version()), "Print the version");
    app.get_formatter()->label("Positionals", "Arguments");
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    int status = ExitDone;
    try {
        Command program(app, status);
        define(program);
        parseAndRun(app, std::move(words));
        return status;
    } catch (const UsageError& error) {
        printMessage(error.what());
        const std::vector<CLI::App*> chosen = app.get_subcommands();
        const std::string name = chosen.empty() ? "" : chosen.front()->get_name() + " ";
        std::fprintf(stderr, "See: stallview %s--help\n", name.c_str());
        return ExitUsage;
    } catch (const Cancelled&) {
        // A listing stops early when nobody reads it any more.
        return ExitDone;
    } catch (const AllocationRefused& refusal) {
        printMessage(refusal.what());
    } catch (const std::bad_alloc&) {
        printMessage("there is not enough memory for this");
    } catch (const std::exception& error) {
        printMessage(error.what());
    }
    return ExitFailed;
}

} // namespace stallview
