// One libFuzzer program for every target. libFuzzer leaves arguments that start with "--" alone:
//
//     fuzzer --list          prints each target's name and the length of its longest input
//     fuzzer --target=NAME [--all-uses] [LIBFUZZER-FLAGS] CORPUS-OR-FILE...
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/targets.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

using namespace stallview::test;

namespace {

FuzzTarget chosenTarget;
Uses chosenUses = Uses::One;

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const auto given = [&](const std::string& word) {
        return std::count(*argv, *argv + *argc, word) > 0;
    };
    for (const FuzzTarget& target : fuzzTargets()) {
        if (given("--list"))
            std::cout << target.name << ' ' << target.maxBytes << '\n';
        if (given("--target=" + target.name))
            chosenTarget = target;
    }
    if (given("--list"))
        std::exit(0);
    if (!chosenTarget.run) {
        std::cerr << "choose a --target=NAME from --list\n";
        std::exit(2);
    }
    chosenUses = given("--all-uses") ? Uses::All : Uses::One;
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* input, std::size_t size,
                                               std::size_t room, unsigned seed) {
    std::string bytes(input, input + size);
    Mutator(seed, [room](std::string& part) {
        const std::size_t used = part.size();
        part.resize(std::max(used, std::min(room, 2 * used + 64)));
        part.resize(
            LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(part.data()), used, part.size()));
    }).mutate(bytes);
    return bytes.copy(reinterpret_cast<char*>(input), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    chosenTarget.run({reinterpret_cast<const char*>(bytes), size}, chosenUses);
    return 0;
}
