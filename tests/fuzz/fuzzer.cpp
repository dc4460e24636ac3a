// One libFuzzer program for every target. libFuzzer leaves arguments that start with "--" alone:
//
//     fuzzer --list
//     fuzzer --target=NAME --write-seeds=FOLDER
//     fuzzer --target=NAME [LIBFUZZER-FLAGS] CORPUS-OR-FILE...
#include "tests/fuzz/fuzz_targets.h"

#include <cstdlib>
#include <iostream>

namespace {

stallview::test::FuzzTarget chosenTarget;

std::optional<std::string> flagValue(std::span<char*> words, std::string_view flag) {
    for (const std::string_view word : words) {
        if (word.starts_with(flag))
            return std::string(word.substr(flag.size()));
    }
    return {};
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const std::span<char*> words(*argv, static_cast<std::size_t>(*argc));
    const bool list = flagValue(words, "--list").has_value();
    for (const stallview::test::FuzzTarget& target : stallview::test::fuzzTargets()) {
        if (list)
            std::cout << target.name << '\n';
        if (target.name == flagValue(words, "--target="))
            chosenTarget = target;
    }
    if (list)
        std::exit(0);
    if (!chosenTarget.run) {
        std::cerr << "choose a --target=NAME from --list\n";
        std::exit(2);
    }
    if (const std::optional<std::string> folder = flagValue(words, "--write-seeds=")) {
        chosenTarget.writeSeeds(*folder);
        std::exit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    chosenTarget.run({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
