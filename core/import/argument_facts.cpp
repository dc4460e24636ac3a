#include "core/import/argument_facts.h"

#include "core/base/json_members.h"
#include "core/base/text.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

namespace stallview {
namespace {

using Dimensions = std::vector<double>;

/// The numbers of a JSON array, which Kineto also writes inside a string.
Dimensions numbersIn(std::string_view list) {
    Dimensions numbers;
    for (const JsonMember& element : membersOf(unquoted(list))) {
        if (const std::optional<double> number = realOf(element.value))
            numbers.push_back(*number);
    }
    return numbers;
}

double productOf(const Dimensions& sizes, std::size_t from = 0) {
    return std::accumulate(sizes.begin() +
                               static_cast<std::ptrdiff_t>(std::min(from, sizes.size())),
                           sizes.end(), 1.0, std::multiplies<>());
}

std::int64_t bytesOfElement(const std::string& type) {
    static constexpr std::pair<std::string_view, std::int64_t> kSizes[] = {
        {"float8", 1}, {"byte", 1},  {"char", 1}, {"bool", 1}, {"half", 2},  {"bfloat16", 2},
        {"short", 2},  {"float", 4}, {"int", 4},  {"long", 8}, {"double", 8}};
    const std::string lower = asciiLower(type);
    for (const auto& [name, size] : kSizes) {
        if (lower.starts_with(name))
            return size;
    }
    return 0;
}

/// A multiply and an add for each element of the left matrices and each column of the right one.
double multiplyOperations(const std::vector<Dimensions>& inputs, std::size_t left) {
    if (inputs.size() < left + 2 || inputs[left].size() < 2 || inputs[left + 1].size() < 2)
        return 0;
    return 2 * productOf(inputs[left]) * inputs[left + 1].back();
}

/// Where a convolution's scalar arguments stand among its inputs.
struct ConvolutionLayout {
    std::string_view name;
    std::size_t stride = 0;
    std::size_t padding = 0;
    std::size_t dilation = 0;
};

double convolutionOperations(const ConvolutionLayout& layout, const std::vector<Dimensions>& inputs,
                             const std::vector<JsonMember>& scalars) {
    if (inputs.size() < 2 || scalars.size() <= layout.dilation)
        return 0;
    const Dimensions& image = inputs[0];
    const Dimensions& weight = inputs[1];
    const Dimensions stride = numbersIn(scalars[layout.stride].value);
    const Dimensions padding = numbersIn(scalars[layout.padding].value);
    const Dimensions dilation = numbersIn(scalars[layout.dilation].value);
    const std::size_t axes = stride.size();
    if (image.size() != axes + 2 || weight.size() != axes + 2 || padding.size() != axes ||
        dilation.size() != axes)
        return 0;
    double positions = image[0];
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const double reach = dilation[axis] * (weight[axis + 2] - 1) + 1;
        positions *= std::floor((image[axis + 2] + 2 * padding[axis] - reach) /
                                std::max(1.0, stride[axis])) +
                     1;
    }
    return 2 * positions * productOf(weight);
}

/// Each of the gradients of the input and of the weights costs as much as the forward pass.
double backwardConvolutionOperations(const std::vector<Dimensions>& inputs,
                                     const std::vector<JsonMember>& scalars) {
    if (inputs.size() < 3 || scalars.empty())
        return 0;
    const std::string_view wanted = unquoted(scalars.back().value);
    const int gradients =
        int{wanted.starts_with("[True")} +
        int{wanted.substr(std::min(wanted.find(','), wanted.size())).starts_with(", True")};
    return 2 * gradients * productOf(inputs[0]) * productOf(inputs[2], 1);
}

double operationsOf(std::string_view name, const std::vector<Dimensions>& inputs,
                    std::string_view concreteInputs) {
    static constexpr ConvolutionLayout kConvolutions[] = {
        {"aten::cudnn_convolution", 3, 2, 4},
        {"aten::miopen_convolution", 4, 3, 5},
        {"aten::convolution_overrideable", 3, 4, 5}};
    if (name == "aten::mm" || name == "aten::bmm" || name == "aten::_scaled_mm")
        return multiplyOperations(inputs, 0);
    if (name == "aten::addmm" || name == "aten::baddbmm" || name == "aten::_addmm_activation")
        return multiplyOperations(inputs, 1);
    if (name == "aten::convolution_backward")
        return backwardConvolutionOperations(inputs, membersOf(concreteInputs));
    for (const ConvolutionLayout& layout : kConvolutions) {
        if (name == layout.name)
            return convolutionOperations(layout, inputs, membersOf(concreteInputs));
    }
    return 0;
}

/// Returns the digits of a member that is an integer, where they are found without parsing: in a
/// flat object that has `key` only once. Else it is empty. Parsing every launch or allocation would
/// take a tenth of a load.
std::string_view plainInteger(std::string_view arguments, std::string_view key) {
    constexpr std::size_t kNone = std::string_view::npos;
    const std::size_t at = arguments.find(key);
    if (at == kNone || at < 2 || arguments[at - 1] != '"' || arguments[at - 2] == '\\')
        return {};
    std::string_view rest = arguments.substr(at + key.size());
    if (!rest.starts_with("\":") || arguments.find('{', 1) != kNone || rest.find(key) != kNone)
        return {};
    rest.remove_prefix(rest.starts_with("\": ") ? 3 : 2);
    const auto end = std::find_if(rest.begin(), rest.end(),
                                  [](char c) { return (c < '0' || c > '9') && c != '-'; });
    const bool isWhole = end != rest.end() && *end != '.' && *end != 'e' && *end != 'E';
    return isWhole ? std::string_view(rest.begin(), end) : std::string_view();
}

} // namespace

std::uint64_t correlationKey(std::string_view value) {
    const std::string_view text = unquoted(value);
    if (text.empty())
        return 0;
    // Integers keep their order, which leaves the launches of a trace nearly sorted.
    std::uint64_t number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool isInteger = result.ec == std::errc() && result.ptr == text.data() + text.size();
    return isInteger ? number + 1 : std::hash<std::string_view>()(text);
}

std::uint64_t correlationIn(std::string_view arguments) {
    constexpr std::string_view kStem = "correlation";
    if (arguments.empty() ||
        memmem(arguments.data(), arguments.size(), kStem.data(), kStem.size()) == nullptr)
        return 0;
    if (const std::string_view plain = plainInteger(arguments, kStem); !plain.empty())
        return correlationKey(plain);

    std::string_view value;
    for (const JsonMember& member : membersOf(arguments)) {
        if (member.key == "correlation" || member.key == "correlation_id")
            value = member.value;
    }
    return correlationKey(value);
}

double CollectiveFacts::busFactor() const {
    const std::string kind = asciiLower(operation);
    const auto has = [&kind](const char* word) { return kind.find(word) != std::string::npos; };
    const double others = members == 0 ? 0 : 1 - 1 / static_cast<double>(members);
    if (has("all") && has("reduce"))
        return 2 * others;
    return has("gather") || has("scatter") || has("all") ? others : 1;
}

CollectiveFacts collectiveFactsIn(std::string_view arguments) {
    const std::vector<JsonMember> members = membersOf(arguments);
    const auto count = [&members](std::string_view key) {
        constexpr std::int64_t kMost = std::int64_t{1} << 56;
        return std::clamp<std::int64_t>(integerOf(memberOf(members, key)).value_or(0), 0, kMost);
    };
    CollectiveFacts facts{textOf(memberOf(members, "Collective name")),
                          textOf(memberOf(members, "Process Group Name")),
                          static_cast<std::uint64_t>(count("Group size")),
                          integerOf(memberOf(members, "Seq"))};
    const std::string_view ranks = memberOf(members, "Process Group Ranks");
    if (facts.members == 0)
        facts.members = numbersIn(ranks).size();
    if (facts.group.empty())
        facts.group = unquoted(ranks);
    if (const std::int64_t size = bytesOfElement(textOf(memberOf(members, "dtype"))); size > 0)
        facts.bytes = size * std::max(count("In msg nelems"), count("Out msg nelems"));
    return facts;
}

OperatorFacts operatorFactsIn(std::string_view name, std::string_view arguments) {
    const std::vector<JsonMember> members = membersOf(arguments);
    const std::string_view recorded = memberOf(members, "Input Dims");
    std::vector<Dimensions> inputs;
    OperatorFacts facts;
    for (const JsonMember& input :
         membersOf(recorded.empty() ? memberOf(members, "Input dims") : recorded)) {
        if (const Dimensions& sizes = inputs.emplace_back(numbersIn(input.value)); !sizes.empty())
            facts.shapes +=
                fmt::format("{}[{:.0f}]", facts.shapes.empty() ? "" : ", ", fmt::join(sizes, ", "));
    }
    const double operations = operationsOf(name, inputs, memberOf(members, "Concrete Inputs"));
    facts.floatingPointOperations = std::isfinite(operations) ? std::max(0.0, operations) : 0;
    return facts;
}

std::optional<MemoryInUse> memoryIn(std::string_view arguments) {
    const auto member = [arguments](std::string_view key) {
        const std::string_view plain = plainInteger(arguments, key);
        return plain.empty() ? memberOf(arguments, key) : plain;
    };
    const std::optional<double> bytes = realOf(member("Total Allocated"));
    if (!bytes)
        return {};
    return {{integerOf(member("Device Id")).value_or(-1), *bytes}};
}

} // namespace stallview
