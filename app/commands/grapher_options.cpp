#include "app/commands/grapher_options.h"

#include "core/base/error.h"
#include "core/base/units.h"

#include <fmt/format.h>

namespace stallview {
namespace {

class GrapherWordParser {
public:
    GrapherWordParser(std::span<const std::string> words, const std::vector<Option>& extras)
        : m_words(words), m_extras(&extras) {}

    Arguments parse() && {
        bool optionsEnded = false;
        while (!m_words.empty()) {
            const std::string& word = takeWord();
            if (optionsEnded || !isOption(word))
                m_arguments.operands.push_back(word);
            else if (word == "--")
                optionsEnded = true;
            else if (word.starts_with("--"))
                parseLong(std::string_view(word).substr(2));
            else
                parseLetters(std::string_view(word).substr(1));
        }
        return std::move(m_arguments);
    }

private:
    static bool isOption(std::string_view word) {
        return word.size() > 1 && word[0] == '-' && !parseScaled(word, 0);
    }

    const std::string& takeWord() {
        const std::string& word = m_words.front();
        m_words = m_words.subspan(1);
        return word;
    }

    void parseLong(std::string_view text) {
        const std::string_view name = text.substr(0, text.find('='));
        auto option = std::find_if(m_extras->begin(), m_extras->end(),
                                   [&](const Option& extra) { return extra.name == name; });
        if (option == m_extras->end()) {
            // No two of the script's options start with the same letter.
            option = std::find_if(m_own.begin(), m_own.end(),
                                  [&](const Option& own) { return own.name.starts_with(name); });
            if (option == m_own.end() || name.empty())
                throw UsageError(fmt::format("grapher has no option --{}", name));
        }
        if (name.size() == text.size())
            return store(*option, {});
        if (option->valueName.empty())
            throw UsageError(fmt::format("--{} takes no value", option->name));
        store(*option, text.substr(name.size() + 1));
    }

    void parseLetters(std::string_view letters) {
        while (!letters.empty()) {
            const auto option = std::find_if(m_own.begin(), m_own.end(), [&](const Option& own) {
                return own.letter == letters[0];
            });
            if (option == m_own.end())
                throw UsageError(fmt::format("grapher has no option -{}", letters));
            letters.remove_prefix(1);
            if (!option->valueName.empty() && !letters.empty())
                return store(*option, letters.substr(letters.starts_with('=') ? 1 : 0));
            store(*option, {});
        }
    }

    void store(const Option& option, std::optional<std::string_view> attached) {
        std::string value(attached.value_or(""));
        if (!attached && !option.valueName.empty()) {
            if (!m_words.empty() && !isOption(m_words.front()))
                value = takeWord();
            else if (option.name == "graph")
                value = "stall.pdf";
            else
                throw UsageError(fmt::format("--{} needs a value", option.name));
        }
        m_arguments.options[option.name] = {value};
    }

    std::span<const std::string> m_words;
    const std::vector<Option>* m_extras;
    const std::vector<Option> m_own = grapherOptions();
    Arguments m_arguments;
};

} // namespace

std::vector<Option> grapherOptions() {
    return {
        {"graph", "[FILE]", "Draw a PDF, PNG or SVG figure (stall.pdf) instead of the ASCII graph",
         'g'},
        {"stack", "", "With -g, add the stack plot", 's'},
        {"no_streams", "", "With -g and -s, draw only the stack plot"},
        {"external", "", "Leave external work out of the figure", 'e'},
        {"order", "", "Repair finishes written before their start, which is always done", 'o'},
        {"timings", "", "Write each module's event times to module-timings.json", 't'},
        {"lowerxaxis", "SECONDS", "With -u, where the figure starts (0)", 'l'},
        {"upperxaxis", "SECONDS", "Where the figure ends", 'u'},
        {"help", "", "Print this help", 'h'},
    };
}

Arguments parseGrapherWords(std::span<const std::string> words, const std::vector<Option>& extras) {
    return GrapherWordParser(words, extras).parse();
}

} // namespace stallview
