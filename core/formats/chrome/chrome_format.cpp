#include "core/formats/chrome/chrome_format.h"

#include "core/diagnosis/gpu/gap_names.h"
#include "core/formats/chrome/chrome_reader.h"
#include "core/formats/chrome/container.h"
#include "core/formats/chrome/simulation.h"
#include "core/formats/event_format.h"
#include "core/import/stored_roles.h"
#include "core/io/output_file.h"

#include <algorithm>
#include <filesystem>

namespace stallview {
namespace {

std::string writeTrainingDemo(const std::string& parent) {
    std::string folder = parent + "/simulated-training";
    // If this fails, OutputFile says why.
    std::error_code ignored;
    std::filesystem::create_directory(folder, ignored);
    int rank = 0;
    for (const std::string& json : chrome::simulateTraining({.ranks = 2,
                                   .steps = 6,
                                   .slowLoader = true,
                                   .slowPython = true,
                                   .largeCopies = true,
                                   .slowRank = 1})) {
        OutputFile file(folder + "/rank-" + std::to_string(rank++) + ".pt.trace.json");
        file.write(json);
        file.commit();
    }
    return folder;
}

class ChromeFormat final : public EventFormat<> {
public:
    std::string_view id() const override { return "chrome"; }
    std::string_view title() const override { return "Chrome Trace JSON"; }
    bool recognises(std::string_view head) const override { return chrome::looksLikeTrace(head); }
    std::unique_ptr<Reader> open(const Input& input) const override {
        return chrome::openReader(input);
    }

    void upgradeExport(Trace& trace, const Job& job) const override {
        deriveRoles(trace);
        const auto before = std::make_shared<const Trace>(trace);
        nameGaps(trace, splitIntoRuns(before, runOfSources(trace)), GapsToName::All, job);
    }

    std::optional<Demo> demo() const override {
        return Demo{"PyTorch training, 2 GPUs (simulated)",
                    "Run under torch.profiler.profile() and call export_chrome_trace().",
                    writeTrainingDemo};
    }
};

} // namespace

const Format& chromeFormat() {
    static const ChromeFormat format;
    return format;
}

} // namespace stallview
