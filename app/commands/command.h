#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace stallview {

enum ExitStatus : int { ExitDone = 0, ExitFailed = 1, ExitUsage = 2, ExitRegression = 3 };

/// How an option appears in the help: {"-o,--output", "OUT", "Where to write"}.
struct Option {
    enum Occurs : std::uint8_t { AtMostOnce, Once, Repeatedly };

    std::string names; ///< without dashes, such as "FILE", it is an operand
    std::string valueName;
    std::string help; ///< a line break in it starts a further line
    Occurs occurs = AtMostOnce;
};

/// Binds the options of one CLI11 subcommand to typed variables. CLI11 takes many seconds to
/// compile, so only parser/command.cpp includes it.
///
/// A function that takes a value may throw UsageError, which then names the option.
class Command {
public:
    using TakeValue = std::function<void(const std::string&)>;

    Command(CLI::App& app, int& status) : m_app(&app), m_status(&status) {}

    /// `footer` stands under the options in the help.
    [[nodiscard]] Command subcommand(const std::string& name, const std::string& summary,
                                     const std::string& footer = {});

    /// Sets what the command does, and returns the options that `run` will get. `run` returns an
    /// ExitStatus or throws: UsageError exits with ExitUsage and Error with ExitFailed.
    template <class Options>
    Options& runs(int (*run)(const Options&)) {
        const auto options = std::make_shared<Options>();
        setAction([options, run] { return run(*options); });
        return *options;
    }

    void flag(const std::string& names, const std::string& help, std::function<void()> onGiven);
    void flag(const std::string& names, const std::string& help, bool& given) {
        flag(names, help, [&given] { given = true; });
    }

    void option(const Option& option, TakeValue take);
    void option(const Option& described, std::string& value) {
        option(described, value, std::identity());
    }
    void option(const Option& described, std::optional<std::string>& value) {
        option(described, value, std::identity());
    }
    template <class Value, class Parse>
    void option(const Option& described, Value& value, Parse parse) {
        option(described, [&value, parse](const std::string& text) { value = parse(text); });
    }
    /// Takes any number of values: a repeated option, or all further operands.
    void list(Option described, std::vector<std::string>& values) {
        described.occurs = Option::Repeatedly;
        option(described, [&values](const std::string& text) { values.push_back(text); });
    }

private:
    void setAction(std::function<int()> action);

    CLI::App* m_app;
    int* m_status;
};

/// Runs the command that `words` name, and returns the exit status. `words` starts with the
/// program's own name, and `define` adds the commands. Prints every error; throws nothing.
int runCommandLine(std::vector<std::string> words, void (*define)(Command& program));

} // namespace stallview
