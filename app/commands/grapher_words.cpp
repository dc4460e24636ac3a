#include "app/commands/grapher_words.h"

#include "core/base/units.h"

namespace stallview {
namespace {

bool isGrapherOption(const std::string& word) {
    return word.size() > 1 && word[0] == '-' && !parseScaled(word, 0);
}

/// No two of the script's options start with the same letter. Those that Stallview adds must be
/// spelt in full, so that they take no abbreviation from the script's.
std::string unabbreviated(const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    for (const std::string_view full :
         {"--graph", "--stack", "--no_streams", "--external", "--order", "--timings",
          "--lowerxaxis", "--upperxaxis", "--help"}) {
        if (name != "--" && full.starts_with(name))
            return std::string(full) + word.substr(name.size());
    }
    return word;
}

} // namespace

std::vector<std::string> spellOutGrapherWords(const std::vector<std::string>& words) {
    std::vector<std::string> spelt;
    auto next = words.begin();
    while (next != words.end() && *next != "--") {
        std::string word = *next++;
        bool wantsFigureName = false;
        if (word.starts_with("--")) {
            word = unabbreviated(word);
            wantsFigureName = word == "--graph";
        } else if (const std::size_t letter = word.find_first_of("glu");
                   isGrapherOption(word) && letter != std::string::npos) {
            // The rest of the word is the value of the first letter that takes one.
            wantsFigureName = word.substr(letter) == "g";
            if (word[letter + 1] == '=')
                word.erase(letter + 1, 1);
        }
        spelt.push_back(std::move(word));
        if (wantsFigureName && (next == words.end() || isGrapherOption(*next)))
            spelt.emplace_back("stall.pdf");
    }
    spelt.insert(spelt.end(), next, words.end());
    return spelt;
}

} // namespace stallview
