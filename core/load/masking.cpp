#include "core/load/masking.h"

#include "core/base/json_string.h"
#include "core/base/secrets.h"
#include "core/base/sorting.h"
#include "core/base/text.h"
#include "core/import/correlated_arguments.h"

namespace stallview {
namespace {

/// The end of the string or number that starts at `start` in valid JSON.
std::size_t endOfScalar(std::string_view json, std::size_t start) {
    if (json[start] != '"')
        return std::min(json.find_first_of(",]} \t\r\n", start), json.size());
    std::size_t at = start + 1;
    while (at < json.size() && json[at] != '"')
        at += json[at] == '\\' ? 2 : 1;
    return std::min(at + 1, json.size());
}

/// Goes through the strings and numbers of a JSON text, and tells what names each.
class ScalarNames {
public:
    /// `between` is the punctuation since the scalar before. The result is empty if it has no name.
    std::string next(std::string_view between, const std::string& text) {
        const auto has = [between](std::string_view marks) {
            return between.find_first_of(marks) != std::string_view::npos;
        };
        if (has("{}"))
            m_entry.clear();
        if (has("{}[]:"))
            m_list = has(":") && trimmed(between).ends_with('[') && !has("{}],") ? m_previous : "";
        std::string name = m_list;
        if (trimmed(between) == ":") {
            // A list of settings spells each as {"name": "DB_PASSWORD", "value": "x"}.
            name = m_previous == "value" ? m_entry : m_previous;
            if (m_previous == "name" || m_previous == "key")
                m_entry = text;
        } else if (trimmed(between) == "," && m_previous.starts_with('-') &&
                   m_previous.find('=') == std::string::npos && !text.starts_with('-')) {
            // In a list of a command's words, a flag names the word after it.
            name = m_previous;
        }
        m_previous = text;
        return name;
    }

private:
    std::string m_previous;
    std::string m_list;  // the key of the list that is open
    std::string m_entry; // the "name" or "key" of the object that is open
};

/// Valid JSON stays valid, and what needs no mask keeps its spelling.
std::string jsonWithoutSecrets(std::string_view json) {
    std::string masked;
    ScalarNames names;
    std::size_t at = 0;
    for (std::size_t start = 0;
         (start = json.find_first_of("\"-0123456789", at)) != std::string_view::npos;) {
        const std::string_view between = json.substr(at, start - at);
        at = endOfScalar(json, start);
        const std::string_view scalar = json.substr(start, at - start);
        const std::string text = scalar.starts_with('"')
                                     ? unescapedJson(scalar.substr(1, scalar.size() - 2))
                                     : std::string(scalar);
        const std::string safe = withoutSecrets(names.next(between, text), text);
        masked += between;
        if (safe == text)
            masked += scalar;
        else
            appendJsonString(masked, safe);
    }
    return masked.append(json.substr(at));
}

class MaskedArguments final : public ArgumentSource {
public:
    explicit MaskedArguments(std::shared_ptr<const ArgumentSource> clear)
        : m_clear(std::move(clear)) {}

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override {
        return std::make_unique<MaskingReader>(m_clear->reader());
    }

private:
    struct MaskingReader final : ArgumentReader {
        explicit MaskingReader(std::unique_ptr<ArgumentReader> reader) : clear(std::move(reader)) {}

        std::string_view json(ArgumentRef ref) override {
            const std::string_view text = clear->json(ref);
            if (!mayHoldSecret(text))
                return text;
            return masked = jsonWithoutSecrets(text);
        }

        std::unique_ptr<ArgumentReader> clear;
        std::string masked;
    };

    std::shared_ptr<const ArgumentSource> m_clear;
};

void maskSource(Source& source) {
    for (auto& [key, value] : source.meta) {
        if (auto* text = std::get_if<std::string>(&value))
            *text = withoutSecrets(key, *text);
        else if (const auto* number = std::get_if<std::int64_t>(&value);
                 number != nullptr && withoutSecrets(key, std::to_string(*number)) == kSecretMask)
            value = std::string(kSecretMask);
    }
    const CorrelatedArguments::Slices correlated = CorrelatedArguments::slicesOf(source);
    if (source.arguments)
        source.arguments = std::make_shared<MaskedArguments>(std::move(source.arguments));
    if (correlated)
        source.arguments = std::make_shared<CorrelatedArguments>(source.arguments, correlated);
}

/// Every string keeps its id, since a format's data may hold ids too.
void maskNames(Trace& trace, const Job& job) {
    const auto forEachString = [&](const auto& visit) {
        Checkpoints checkpoints(job);
        for (StringId id = 1; id < trace.strings.size(); ++id) {
            checkpoints.step();
            visit(id, trace.strings[id]);
        }
    };
    bool anySecret = false;
    forEachString([&](StringId, std::string_view text) {
        anySecret = anySecret || (mayHoldSecret(text) && withoutSecrets(text) != text);
    });
    if (!anySecret)
        return;
    StringTable masked;
    std::vector<StringId> firstAlike(trace.strings.size());
    forEachString([&](StringId id, std::string_view text) {
        std::string safe = withoutSecrets(text);
        firstAlike[id] = masked.intern(safe);
        // Two names that differed only in a secret are now one, so the second's place is filled.
        while (masked.size() <= id)
            masked.intern(safe.append(" ").append(std::to_string(id)));
    });
    for (Label& label : trace.labels) {
        label.name = firstAlike[label.name];
        label.category = firstAlike[label.category];
    }
    trace.strings = std::move(masked);
}

} // namespace

void maskSecrets(Trace& trace, const Job& job) {
    for (Source& source : trace.sources)
        maskSource(source);
    maskNames(trace, job);
    for (Group& group : trace.groups) {
        group.name = withoutSecrets(group.name);
        group.mergeKey = withoutSecrets(group.mergeKey);
    }
    for (Lane& lane : trace.lanes) {
        for (std::string* text : {&lane.name, &lane.pid, &lane.tid})
            *text = withoutSecrets(*text);
    }
    Diagnostics masked;
    for (Diagnostic diagnostic : trace.diagnostics.all()) {
        diagnostic.message = withoutSecrets(diagnostic.message);
        for (std::string& example : diagnostic.examples)
            example = withoutSecrets(example);
        masked.add(diagnostic);
    }
    trace.diagnostics = std::move(masked);
}

} // namespace stallview
