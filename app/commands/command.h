#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stallview {

enum ExitStatus : int { ExitDone = 0, ExitFailed = 1, ExitUsage = 2, ExitRegression = 3 };

struct Option {
    std::string name;      ///< without dashes: "output"
    std::string valueName; ///< "FILE"; empty for a flag
    std::string help;
    char letter = 0; ///< 'o' for -o
    bool repeatable = false;
    bool required = false;
};

/// A parsed command line.
struct Arguments {
    std::vector<std::string> operands;
    std::map<std::string, std::vector<std::string>, std::less<>> options; ///< those given

    [[nodiscard]] bool has(std::string_view name) const { return options.contains(name); }
    [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> values(std::string_view name) const;
};

/// A subcommand as data, from which come its parser and its help. `run` returns an ExitStatus or
/// throws: UsageError exits with ExitUsage and Error with ExitFailed, after printing the message.
struct Command {
    std::string name;
    std::string summary;
    std::string operandName = "FILE";
    std::string operandHelp = "Traces, compressed or not, folders, or - for standard input";
    int minOperands = 1;
    int maxOperands = -1; ///< -1: any number
    std::vector<Option> options;
    std::string footer; ///< examples, under the options in its help
    std::function<int(const Arguments&)> run;
    /// In place of `run`, for a command that parses the words after its name by itself.
    std::function<int(std::span<const std::string>)> runRaw;
};

/// In the order of the help.
[[nodiscard]] std::vector<Command> allCommands();

// Each is defined in the file of its name.
[[nodiscard]] Command infoCommand();
[[nodiscard]] Command stallsCommand();
[[nodiscard]] Command eventsCommand();
[[nodiscard]] Command sqlCommand();
[[nodiscard]] Command exportCommand();
[[nodiscard]] Command convertCommand();
[[nodiscard]] Command reportCommand();
[[nodiscard]] Command whyCommand();
[[nodiscard]] Command compareCommand();
[[nodiscard]] Command recordCommand();
[[nodiscard]] Command grapherCommand();

} // namespace stallview
