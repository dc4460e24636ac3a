#include "core/formats/spinnaker/provenance.h"

#include "core/base/text.h"
#include "core/io/number_text.h"
#include "core/sqlite/untrusted_file.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stallview::spinnaker {
namespace {

/// Then the file's path, a NUL and the database.
constexpr std::string_view kSavedHeader = "spinnaker 1\n";

/// The folder that holds a file, or the one above if that is the old `provenance_data`.
std::filesystem::path homeFolder(const std::string& path) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    return folder.filename() == "provenance_data" ? folder.parent_path() : folder;
}

} // namespace

std::string generationName(Generation generation) {
    constexpr const char* kNames[] = {"flat", "tables", "split", "split-resets"};
    return kNames[static_cast<std::size_t>(generation)];
}

Part partOf(Scope scope) {
    return scope == Scope::Router    ? Part::Routers
           : scope == Scope::Monitor ? Part::Monitors
                                     : Part::Cores;
}

std::optional<std::int64_t> numberAfter(std::string_view prefix, std::string_view text) {
    if (!text.starts_with(prefix))
        return {};
    return numberFrom<std::uint32_t>(text.substr(prefix.size()));
}

bool Stage::isPartOfRun() const {
    return run && category != "Waiting" && category != "In Setup" && category != "Resetting" &&
           category != "Shutting down";
}

bool Timer::isSimulation() const {
    return algorithm == "Application runner" || algorithm == "ApplicationRunner";
}

bool Timer::isBufferExtraction() const {
    const std::string lower = asciiLower(algorithm);
    return lower.ends_with("buffer extractor") || lower.ends_with("bufferextractor");
}

std::string Timer::outcomeName() const {
    return outcome == Outcome::Done ? "done" : outcome == Outcome::Skipped ? "skipped" : "failed";
}

Value Provenance::coreName(Place core) const {
    const auto found =
        std::lower_bound(coreNames.begin(), coreNames.end(), core,
                         [](const auto& entry, Place wanted) { return entry.first < wanted; });
    if (found == coreNames.end() || found->first != core)
        return {};
    return validUtf8(coreNameTexts[found->second]);
}

std::string Provenance::levelName(std::int64_t level) const {
    const auto found = levelNames.find(level);
    return found == levelNames.end() ? fmt::format("Level {}", level) : found->second;
}

std::string Provenance::fileName() const {
    return validUtf8(std::filesystem::path(path).filename().string());
}

std::int64_t Provenance::reset() const {
    const std::string name = fileName();
    return numberAfter("data", name.substr(0, name.find('.'))).value_or(0);
}

std::int64_t Provenance::runFolder() const {
    return numberAfter("run_", homeFolder(path).filename().string()).value_or(0);
}

std::string Provenance::scriptFolder() const {
    // Each file of the single-file generations is a whole of its own.
    const bool inRunFolder = runFolder() > 0 && !isGlobal;
    return (inRunFolder ? homeFolder(path).parent_path() : homeFolder(path)).string();
}

std::string Provenance::save() const {
    Database database = image.open({});
    const DatabaseImage clean = DatabaseImage::rebuilt(database, schema);
    return std::string(kSavedHeader).append(path).append(1, '\0').append(clean.bytes());
}

ProvenancePtr Provenance::restore(std::string_view bytes, const Job& job) {
    const std::size_t pathEnd = bytes.find('\0');
    if (!bytes.starts_with(kSavedHeader) || pathEnd == std::string_view::npos)
        throw Error("its SpiNNaker provenance is damaged, or was saved by a later Stallview");
    try {
        return readProvenance(
            std::string(bytes.substr(kSavedHeader.size(), pathEnd - kSavedHeader.size())),
            DatabaseImage(std::string(bytes.substr(pathEnd + 1))), job);
    } catch (const SqliteError& failure) {
        throw Error(explainFailure(failure));
    }
}

} // namespace stallview::spinnaker
