#include "app/commands/help_text.h"

#include <fmt/format.h>

namespace stallview {
namespace {

std::string wrappedHelp(std::string_view text, std::size_t indent) {
    constexpr std::size_t kLineWidth = 80;
    std::string out;
    while (text.size() > kLineWidth - indent) {
        const std::size_t cut = text.rfind(' ', kLineWidth - indent);
        if (cut == std::string_view::npos)
            break;
        out.append(text.substr(0, cut)).append("\n").append(indent, ' ');
        text.remove_prefix(cut + 1);
    }
    return out.append(text);
}

std::string helpEntry(const std::string& term, std::string_view help) {
    constexpr std::size_t kTermWidth = 24;
    const std::string gap = term.size() < kTermWidth ? "" : "\n" + std::string(kTermWidth + 2, ' ');
    return fmt::format("  {:<{}}{}{}\n", term, kTermWidth, gap, wrappedHelp(help, kTermWidth + 2));
}

} // namespace

std::string helpOf(const Command& command, std::span<const Command> subcommands) {
    std::string operands = command.operandName + (command.maxOperands < 0 ? "..." : "");
    if (command.minOperands == 0)
        operands = "[" + operands + "]";
    std::string text = fmt::format("Usage: stallview {}{}{} [OPTIONS]\n", command.name,
                                   command.name.empty() ? "" : " ", operands);
    if (!subcommands.empty())
        text += "       stallview COMMAND ...\n";
    text += "\n" + wrappedHelp(command.summary, 0) + "\n\n" +
            helpEntry(command.operandName, command.operandHelp);
    if (!subcommands.empty())
        text += "\nCommands, which need no display (stallview COMMAND --help):\n";
    for (const Command& subcommand : subcommands)
        text += helpEntry(subcommand.name, subcommand.summary);
    text += "\nOptions:\n";
    for (const Option& option : command.options) {
        const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
        text +=
            helpEntry(fmt::format("{}--{} {}", letter, option.name, option.valueName), option.help);
    }
    text += helpEntry("-h, --help", "Print this help");
    if (!subcommands.empty())
        text += helpEntry("--version", "Print the version");
    if (!command.footer.empty())
        text += "\n" + command.footer + (command.footer.ends_with('\n') ? "" : "\n");
    return text;
}

} // namespace stallview
