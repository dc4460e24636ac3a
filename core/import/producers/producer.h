#pragma once

#include "core/import/states.h"
#include "core/model/lane.h"

#include <optional>
#include <span>
#include <string_view>

// A producer is a program that writes event traces. What it means by its names, categories and
// lanes is a table of rules, so that the diagnosis never reads those strings. Patterns are RE2 and
// must match the whole text. The first rule that matches decides.
namespace stallview {

struct SliceRule {
    std::string_view categories; ///< exact, separated by "|"; "*" is any and "" is none
    std::string_view names;      ///< a pattern; "" is any name
    /// state::Compute stands for any work of a device, whose kind the table of kernels then tells.
    StateId state = state::Running;
    SliceRole role = SliceRole::None;
    std::optional<LaneRole> lane; ///< what a lane that holds such a slice is
};

struct LaneRule {
    std::string_view process; ///< a pattern for its name, or its pid if it has none; "" is any
    std::string_view thread;  ///< a pattern for its name, or its tid if it has none; "" is any
    LaneRole role = LaneRole::Worker;
    /// The name of a Device lane's device. "\\1" is the first group of the process pattern.
    std::string_view device;
    StateId work = state::Compute; ///< of a Device lane's slices, as in SliceRule
};

struct Producer {
    std::string_view name;
    /// A pattern. A file is this producer's if it matches a category, a process's name or a key of
    /// the file's metadata.
    std::string_view signature;
    std::vector<SliceRule> slices;
    std::vector<LaneRule> lanes;
    /// One run writes many files that need not overlap in time, such as one for each compilation.
    bool writesParts = false;
    /// One process writes a file for each stretch of time that it profiles.
    bool writesWindows = false;
    /// A file holds a whole tree of processes, on a clock that tells the date.
    bool writesSessions = false;
};

/// Every producer, in the order that their rules are tried.
[[nodiscard]] std::span<const Producer> allProducers();

/// The rules for the names of a device's slices, whichever producer wrote them.
[[nodiscard]] std::span<const SliceRule> kernelRules();

/// Whether a category of device work is one that no operating-system tracer uses.
[[nodiscard]] bool isDeviceCategory(std::string_view category);

// Each of these is a file of this folder.
[[nodiscard]] Producer pytorchProducer();
[[nodiscard]] Producer gpuRuntimeProducer();
[[nodiscard]] Producer xlaProducer();
[[nodiscard]] Producer ascendProducer();
[[nodiscard]] Producer mtiaProducer();
[[nodiscard]] Producer onnxRuntimeProducer();
[[nodiscard]] Producer rocprofProducer();
[[nodiscard]] Producer rocprofSystemsProducer();
[[nodiscard]] Producer rocpdProducer();
[[nodiscard]] Producer nsightProducer();
[[nodiscard]] Producer horovodProducer();
[[nodiscard]] Producer sageMakerProducer();
[[nodiscard]] Producer bazelProducer();
[[nodiscard]] Producer ninjaProducer();
[[nodiscard]] Producer clangProducer();
[[nodiscard]] Producer cmakeProducer();
[[nodiscard]] Producer pythonProducer();
[[nodiscard]] Producer vizTracerProducer();
[[nodiscard]] Producer jaxProducer();
[[nodiscard]] Producer glooProducer();
[[nodiscard]] Producer mpiProducer();
[[nodiscard]] Producer rayProducer();
[[nodiscard]] Producer dfTracerProducer();
[[nodiscard]] Producer browserProducer();
[[nodiscard]] Producer androidProducer();

} // namespace stallview
