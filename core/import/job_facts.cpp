#include "core/import/job_facts.h"

#include "core/base/json_members.h"

#include <algorithm>

namespace stallview {

ProcessGroups processGroupsOf(const Source& source) {
    ProcessGroups facts;
    for (const auto& [key, value] : source.meta) {
        if (const auto* rank = std::get_if<std::int64_t>(&value);
            rank != nullptr && key == "distributedInfo.rank")
            facts.rank = *rank;
        const auto* config = std::get_if<std::string>(&value);
        if (config == nullptr || key != "distributedInfo.pg_config")
            continue;
        for (const JsonMember& group : membersOf(*config)) {
            std::vector<std::int64_t> members;
            for (const JsonMember& member : membersOf(memberOf(group.value, "ranks"))) {
                if (const std::optional<std::int64_t> rank = integerOf(member.value))
                    members.push_back(*rank);
            }
            std::sort(members.begin(), members.end());
            if (!members.empty())
                facts.groups.push_back(std::move(members));
        }
    }
    return facts;
}

std::string buildSubjectIn(std::string_view arguments) {
    const std::vector<JsonMember> members = membersOf(arguments);
    const std::string_view detail = memberOf(members, "detail");
    return textOf(detail.empty() ? memberOf(members, "functionArgs") : detail);
}

} // namespace stallview
