// write_fuzz_seeds TARGET FOLDER
#include "tests/fuzz/seeds.h"

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: write_fuzz_seeds TARGET FOLDER\n";
        return 2;
    }
    int count = 0;
    for (const std::string& seed : stallview::test::fuzzSeeds(argv[1])) {
        const std::string path = std::string(argv[2]) + "/" + std::to_string(++count);
        if (!(std::ofstream(path, std::ios::binary) << seed << std::flush)) {
            std::cerr << "cannot write " << path << '\n';
            return 1;
        }
    }
    return 0;
}
