#include "core/formats/spinnaker/script.h"

#include "core/base/text.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>

namespace stallview::spinnaker {
namespace {

/// False if the file is another script's.
bool adopt(Script& script, const ProvenancePtr& file) {
    const ProvenancePtr& first = script.global ? script.global : script.data.front();
    if (first->scriptFolder() != file->scriptFolder() || (script.global && script.global->isData))
        return false;
    for (ProvenancePtr& other : script.data) {
        if (other->reset() != file->reset())
            continue;
        if (other->runFolder() == file->runFolder())
            return false;
        script.superseded.push_back(file);
        if (other->runFolder() < file->runFolder())
            std::swap(other, script.superseded.back());
        return true;
    }
    script.data.push_back(file);
    return true;
}

void nameScripts(std::vector<Script>& scripts) {
    std::set<std::string> taken;
    for (Script& script : scripts) {
        const ProvenancePtr first = script.files().front();
        std::filesystem::path folder = first->scriptFolder();
        std::string base = folder.filename().string();
        if (numberAfter("run_", base))
            base = (folder.parent_path().filename() / base).string();
        base = validUtf8(base);
        script.name = base;
        for (int copy = 2; !taken.insert(script.name).second; ++copy)
            script.name = fmt::format("{} ({})", base, copy);
    }
}

} // namespace

std::vector<ProvenancePtr> Script::files() const {
    std::vector<ProvenancePtr> all = data;
    if (global && !global->isData)
        all.insert(all.begin(), global);
    return all;
}

ProvenancePtr provenanceOf(const Source& source) {
    return std::dynamic_pointer_cast<const Provenance>(source.data);
}

std::vector<Script> scriptsOf(const std::vector<Source>& sources) {
    std::vector<Script> scripts;
    for (SourceId id = 0; id < sources.size(); ++id) {
        const ProvenancePtr file = provenanceOf(sources[id]);
        if (!file || !file->isGlobal)
            continue;
        scripts.push_back({.global = file, .globalSource = id});
        if (file->isData)
            scripts.back().data.push_back(file);
    }
    for (const Source& source : sources) {
        const ProvenancePtr file = provenanceOf(source);
        if (file && !file->isGlobal &&
            std::ranges::none_of(scripts, [&](Script& script) { return adopt(script, file); }))
            scripts.push_back({.data = {file}});
    }
    for (Script& script : scripts)
        std::sort(script.data.begin(), script.data.end(),
                  [](const auto& a, const auto& b) { return a->reset() < b->reset(); });
    nameScripts(scripts);
    return scripts;
}

std::vector<std::uint32_t> scriptOfSources(const std::vector<Source>& sources) {
    std::map<ProvenancePtr, std::uint32_t> scriptOfFile;
    const std::vector<Script> scripts = scriptsOf(sources);
    for (std::uint32_t index = 0; index < scripts.size(); ++index)
        for (const auto& files : {scripts[index].files(), scripts[index].superseded})
            for (const ProvenancePtr& file : files)
                scriptOfFile[file] = index;
    std::vector<std::uint32_t> indices;
    indices.reserve(sources.size());
    for (const Source& source : sources)
        indices.push_back(scriptOfFile[provenanceOf(source)]);
    return indices;
}

std::string occasionOf(const Script& script, const Provenance& file, const Counter& counter) {
    std::vector<std::string> parts;
    if (!counter.phase.empty())
        parts.push_back(counter.phase + " phase");
    else if (file.counters(Scope::Router).find(counter.name, "Run"))
        parts.emplace_back("read after a failure");
    if (script.data.size() > 1 || file.reset() > 0)
        parts.push_back(fmt::format("reset {}", file.reset()));
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace stallview::spinnaker
