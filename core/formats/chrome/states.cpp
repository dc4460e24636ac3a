#include "core/formats/chrome/states.h"

#include "core/base/pattern.h"
#include "core/base/text.h"

#include <algorithm>

namespace stallview::chrome {
namespace {

bool isCollective(std::string_view kernel) {
    const std::string lower = asciiLower(kernel);
    return lower.find("nccl") != std::string::npos || lower.find("rccl") != std::string::npos;
}

} // namespace

std::vector<State> chromeStates() {
    return {
        {"GPU compute", Hue::Green, StateRole::Work},
        {"GPU communication", Hue::Pink, StateRole::Work},
        {"GPU transfer", Hue::Orange, StateRole::Work},
        {"Running", Hue::SkyBlue, StateRole::Work},
        {"Runtime call", Hue::Blue, StateRole::Work},
        {"Loading data", Hue::Yellow, StateRole::Input},
        {"Waiting", Hue::Slate, StateRole::Waiting},
        {"Annotation", Hue::Grey, StateRole::Span},
        {"Async", Hue::Teal, StateRole::Span},
    };
}

bool isRuntimeCategory(std::string_view category) {
    const std::string lower = asciiLower(category);
    return lower == "cuda_runtime" || lower == "cuda_driver" || lower == "runtime";
}

bool isStepName(std::string_view name) noexcept {
    return name.starts_with("ProfilerStep#");
}

bool isNegotiation(std::string_view name) noexcept {
    return name.starts_with("NEGOTIATE_");
}

Classifier::Classifier(const std::optional<std::vector<std::string>>& waitNames)
    : m_waitNames(waitNames.value_or(
          std::vector<std::string>{"NEGOTIATE_*", "WAIT_FOR_DATA", "WAIT_FOR_OTHER_TENSOR_DATA",
                                   "dataset::GetNext", "*Synchronize"})) {}

StateId Classifier::stateOf(std::string_view name, std::string_view category) const {
    const std::string lower = asciiLower(category);
    if (lower == "kernel")
        return isCollective(name) ? state::Communication : state::Compute;
    if (lower == "gpu_memcpy" || lower == "gpu_memset" || lower == "memcpy" || lower == "memset")
        return state::Transfer;
    if (lower == "cuda_sync" ||
        std::any_of(m_waitNames.begin(), m_waitNames.end(),
                    [&](const std::string& pattern) { return matchesWildcards(pattern, name); }))
        return state::Waiting;
    if (lower == "gpu_user_annotation")
        return state::Span;
    if (name.starts_with("enumerate(DataLoader)"))
        return state::Loading;
    if (lower == "user_annotation" || isStepName(name) ||
        (lower == "trace" && name.starts_with("PyTorch Profiler")))
        return state::Span;
    // Browsers and others have a category called "runtime" that has nothing to do with a GPU.
    return category != "runtime" && isRuntimeCategory(category) ? state::Runtime : state::Running;
}

} // namespace stallview::chrome
