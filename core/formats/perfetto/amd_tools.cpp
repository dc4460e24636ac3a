#include "core/formats/perfetto/amd_tools.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>

namespace stallview::perfetto::amd {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// A number, or the end of a text such as "Agent-4".
std::optional<std::uint32_t> agentIn(const Annotation& annotation) {
    if (annotation.kind == annotation_field::kUnsigned ||
        annotation.kind == annotation_field::kSigned)
        return static_cast<std::uint32_t>(annotation.number);
    const std::string_view digits =
        annotation.text.substr(annotation.text.find_last_not_of(kDigits) + 1);
    std::uint32_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
        return {};
    return number;
}

std::optional<std::string_view> between(std::string_view text, std::string_view before,
                                        std::string_view after) {
    const std::size_t start = text.find(before);
    if (start == std::string_view::npos || !text.substr(start + before.size()).ends_with(after))
        return {};
    text.remove_prefix(start + before.size());
    return text.substr(0, text.size() - after.size());
}

} // namespace

const Category* findCategory(std::string_view recorded) {
    static constexpr Category kCategories[] = {
        {"kernel_dispatch", "rocprofv3", {}, Work::Kernel},
        {"memory_copy", "rocprofv3", {}, Work::Copy},
        {"hip_api", "rocprofv3", "cuda_runtime"},
        {"hsa_api", "rocprofv3", "cuda_driver"},
        {"marker_api", "rocprofv3", "user_annotation"},
        {"rocm_kernel_dispatch", "rocprof-sys", {}, Work::Kernel},
        {"rocm_memory_copy", "rocprof-sys", {}, Work::Copy},
        {"rocm_hip_api", "rocprof-sys", "cuda_runtime"},
        {"rocm_hsa_api", "rocprof-sys", "cuda_driver"},
        {"rocm_marker_api", "rocprof-sys", "user_annotation"},
        {"device_hip", "Omnitrace", {}, Work::AsArgumentsSay},
        {"rocm_hip", "Omnitrace", "cuda_runtime"},
        {"rocm_hsa", "Omnitrace", "cuda_driver"},
        {"rocm_roctx", "Omnitrace", "user_annotation"},
    };
    for (const Category& category : kCategories) {
        if (category.recorded == recorded)
            return &category;
    }
    return nullptr;
}

std::string_view categoryOf(Work work) {
    return work == Work::Kernel ? "kernel" : work == Work::Copy ? "gpu_memcpy" : "gpu_marker";
}

Placement placementOf(Work work, std::string_view name, std::span<const Annotation> annotations) {
    const auto find = [annotations](std::string_view key) -> const Annotation* {
        const auto found = std::find_if(annotations.begin(), annotations.end(),
                                        [key](const Annotation& each) { return each.name == key; });
        return found != annotations.end() ? &*found : nullptr;
    };
    const Annotation* agent = nullptr;
    if (work == Work::Kernel) {
        agent = find("agent") != nullptr ? find("agent") : find("node_id");
    } else if (work == Work::Copy && !name.ends_with("HOST_TO_HOST")) {
        // Agents are CPUs too, and only the copy's name says which of the two is a GPU.
        agent = find(name.ends_with("TO_HOST") ? "src_agent" : "dst_agent");
    } else if (const Annotation* operation = find("op");
               work == Work::AsArgumentsSay && operation != nullptr) {
        agent = find("device");
        work = operation->text == "DISPATCH" ? Work::Kernel
               : operation->text == "COPY"   ? Work::Copy
                                             : Work::Marker;
    }
    const std::optional<std::uint32_t> gpu = agent != nullptr ? agentIn(*agent) : std::nullopt;
    return gpu ? Placement{work, *gpu} : Placement{};
}

std::optional<std::string_view> tidInTrackName(std::string_view name) {
    const std::optional<std::string_view> tid =
        name.starts_with("THREAD ") ? between(name, " (", ")") : std::nullopt;
    const bool isNumber =
        tid && !tid->empty() && tid->find_first_not_of(kDigits) == std::string_view::npos;
    return isNumber ? tid : std::nullopt;
}

std::string streamName(const std::string& trackName) {
    const std::optional<std::string_view> number = between(trimmed(trackName), "STREAM [\"", "\"]");
    return number ? "Stream " + std::string(trimmed(*number)) : trackName;
}

} // namespace stallview::perfetto::amd
