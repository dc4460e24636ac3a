#include "core/import/producers/short_name.h"

#include <charconv>
#include <cstdlib>
#include <cxxabi.h>
#include <fmt/format.h>
#include <memory>
#include <re2/re2.h>

namespace stallview {
namespace {

/// The name of a C++ function without its result, namespaces, template arguments and parameters.
std::string bareFunction(std::string_view signature) {
    std::string name;
    int depth = 0;
    int parentheses = 0; // between these, < and > may be comparisons
    for (const char c : signature) {
        if (c == '(' || c == ')' || parentheses > 0)
            parentheses += static_cast<int>(c == '(') - static_cast<int>(c == ')');
        else if (c == '<' || c == '[')
            ++depth;
        else if (c == '>' || c == ']')
            --depth;
        else if (depth == 0 && c == ':')
            name.clear();
        else if (depth == 0 && c != ' ')
            name += c;
    }
    return name;
}

/// Generic kernels differ only in a template argument that names the operation.
std::string operationIn(std::string_view signature, const std::string& function) {
    static const RE2 kOperation(
        R"(\b(\w*(?:Functor\w*|Ops|_kernel_cuda|_kernel_impl|CUDAKernelImpl)"
        R"(|_kernel|_functor)|cutlass_\w+)\b)");
    const std::size_t open = signature.find('<');
    if (open == std::string_view::npos)
        return {};
    re2::StringPiece rest(signature.data() + open, signature.size() - open);
    for (std::string word; RE2::FindAndConsume(&rest, kOperation, &word);) {
        if (word != function && !word.starts_with("gpu_") && !word.ends_with("naryFunctor"))
            return word;
    }
    return {};
}

std::string shortSignature(std::string_view signature) {
    if (signature.starts_with("void "))
        signature.remove_prefix(5);
    const std::string function = bareFunction(signature);
    if (function.empty())
        return std::string(signature);
    const std::string operation = operationIn(signature, function);
    return operation.empty() ? function : fmt::format("{}<{}>", function, operation);
}

/// Takes a name that follows its length, as in "6kernel". It is empty if `rest` starts with none.
std::string_view takeCountedName(std::string_view& rest) {
    std::size_t size = 0;
    const char* const end = rest.data() + rest.size();
    const std::string_view after(std::from_chars(rest.data(), end, size).ptr, end);
    if (size == 0 || size > after.size())
        return {};
    rest = after.substr(size);
    return after.substr(0, size);
}

/// The demangler refuses the templates of compilers that are newer than it, and very long ones.
/// This reads only the function, and the class that leads its template arguments if one does.
std::string shortTemplateSymbol(std::string_view symbol) {
    static const RE2 kBeforeFirstClass(R"(I(?:L[a-z]\d+E)*NS\d*_)");
    const bool isNested = symbol.starts_with("_ZN");
    std::string_view rest = symbol.substr(isNested ? 3 : 2);
    std::string_view function;
    for (std::string_view part; !(part = takeCountedName(rest)).empty();)
        function = part;
    if (function.empty() || !rest.starts_with('I'))
        return std::string(symbol);
    re2::StringPiece arguments(rest.data(), rest.size());
    rest = RE2::Consume(&arguments, kBeforeFirstClass)
               ? std::string_view(arguments.data(), arguments.size())
               : std::string_view("");
    const std::string_view first = takeCountedName(rest);
    return first.empty() ? std::string(function) : fmt::format("{}<{}>", function, first);
}

} // namespace

std::string shortName(std::string_view name) {
    static const RE2 kKinetoFrame(R"((?:.*/)?([^/]+)\((\d+)\): (.+))");
    static const RE2 kCanonicalFrame(R"((?:\S*/)?([^/\s]+\.py): (.+))");
    static const RE2 kVizTracerFrame(R"((\S+) \((?:.*/)?([^/]+:\d+)\))");
    static const RE2 kBuiltIn(R"(<built-in (?:function|method) (\w+)(?: of (\S+) object.*)?>)");
    // AMD's matrix multiplies differ in their layout and tile, and then list dozens of settings.
    static const RE2 kTensileKernel(R"((Cijk_A[a-z]+_B[a-z]+)\w*?(_MT\d+x\d+x\d+)_.*)");
    static const RE2 kSignature(R"((?s)(?:void .*|[\w:]+[<(].*)[)>](?: \[clone [^\]]*\])?)");
    const re2::StringPiece text(name.data(), name.size());
    std::string first;
    std::string second;
    std::string third;
    if (name.starts_with("nn.Module: "))
        return std::string(name.substr(name.find(' ') + 1));
    if (name.starts_with("_Z")) {
        const std::string symbol(name.substr(0, name.find('.')));
        const std::unique_ptr<char, decltype(&std::free)> signature(
            abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
        return signature ? shortSignature(signature.get()) : shortTemplateSymbol(name);
    }
    if (name.starts_with("Cijk_") && RE2::FullMatch(text, kTensileKernel, &first, &second))
        return first + second;
    if (name.find(".py: ") != std::string_view::npos &&
        RE2::FullMatch(text, kCanonicalFrame, &first, &second))
        return fmt::format("{} ({})", second, first);
    if (name.find_first_of("(<") == std::string_view::npos)
        return std::string(name);
    if (RE2::FullMatch(text, kBuiltIn, &first, &second))
        return second.empty() || second == "type" || second == "PyCapsule" ? first
                                                                           : second + "." + first;
    if (RE2::FullMatch(text, kKinetoFrame, &first, &second, &third))
        return fmt::format("{} ({}:{})", third, first, second);
    if (RE2::FullMatch(text, kVizTracerFrame, &first, &second))
        return fmt::format("{} ({})", first, second);
    constexpr std::size_t kShortEnough = 40;
    if ((name.starts_with("void ") || name.size() > kShortEnough) &&
        RE2::FullMatch(text, kSignature))
        return shortSignature(name);
    return std::string(name);
}

} // namespace stallview
