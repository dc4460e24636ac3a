#include "core/formats/chrome/arguments.h"

#include "core/base/text.h"
#include "core/formats/chrome/json_cursor.h"

#include <unordered_set>

namespace stallview::chrome {
namespace {

/// Starts stored arguments whose first member is a frame id.
constexpr std::string_view kFrameMark = R"({"\u0000sf":)";

class PresentedArguments final : public ArgumentSource {
public:
    PresentedArguments(ArgumentStore store, std::shared_ptr<const StackFrames> frames)
        : m_store(std::move(store)), m_frames(std::move(frames)) {}

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override {
        return std::make_unique<Presenter>(m_store.reader(), *m_frames);
    }

private:
    class Presenter final : public ArgumentReader {
    public:
        Presenter(std::unique_ptr<ArgumentReader> stored, const StackFrames& frames)
            : m_stored(std::move(stored)), m_frames(frames) {}

        std::string_view json(ArgumentRef ref) override {
            m_json.clear();
            appendMinified(m_json, m_stored->json(ref));
            if (m_json.starts_with(kFrameMark)) {
                const std::string id(memberOf(m_json, "\\u0000sf"));
                m_json.replace(0, kFrameMark.size() + id.size(), "{\"stack\":" + stack(textOf(id)));
            }
            return m_json;
        }

    private:
        [[nodiscard]] std::string stack(const std::string& leaf) const {
            std::vector<std::string_view> names;
            std::unordered_set<const StackFrame*> seen; // parents can form a loop
            for (const std::string* id = &leaf; id != nullptr;) {
                const auto found = m_frames.find(*id);
                if (found == m_frames.end()) {
                    names.emplace_back(*id);
                    break;
                }
                if (!seen.insert(&found->second).second)
                    break;
                names.emplace_back(found->second.name);
                id = found->second.parent ? &*found->second.parent : nullptr;
            }
            std::string array;
            for (auto name = names.rbegin(); name != names.rend(); ++name)
                appendJsonString(array += array.empty() ? '[' : ',', *name);
            return array + ']';
        }

        std::unique_ptr<ArgumentReader> m_stored;
        const StackFrames& m_frames;
        std::string m_json;
    };

    ArgumentStore m_store;
    std::shared_ptr<const StackFrames> m_frames;
};

} // namespace

void readStackFrames(std::string_view json, StackFrames& frames) {
    for (const JsonMember& member : membersOf(json)) {
        StackFrame& frame = frames[unescapedJson(member.key)];
        const std::vector<JsonMember> fields = membersOf(member.value);
        frame.name = textOf(memberOf(fields, "name"));
        if (const std::string_view parent = memberOf(fields, "parent"); !unquoted(parent).empty())
            frame.parent = textOf(parent);
    }
}

std::string withStack(std::string_view arguments, std::string_view frame, std::string_view stack) {
    std::string json(frame.empty() ? "{\"stack\":" : kFrameMark);
    json += frame.empty() ? stack : frame;
    return arguments.empty() ? json + '}' : json.append(",").append(arguments.substr(1));
}

std::shared_ptr<const ArgumentSource>
presentedArguments(ArgumentStore store, std::shared_ptr<const StackFrames> frames) {
    return std::make_shared<PresentedArguments>(std::move(store), std::move(frames));
}

} // namespace stallview::chrome
