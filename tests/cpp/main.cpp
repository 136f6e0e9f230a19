// Runs every test case, or those whose file or name contains the argument.
#include <exception>
#include <iostream>
#include <string>

#include "check.hpp"

int main(int argc, char** argv) {
    const char* filter = argc > 1 ? argv[1] : "";
    int passed = 0;
    int failed = 0;
    for (const auto* test = check::Case::first; test != nullptr; test = test->next) {
        const std::string title = std::string(test->file) + ": " + test->name;
        if (title.find(filter) == std::string::npos) continue;
        try {
            test->body();
            ++passed;
        } catch (const std::exception& error) {
            std::cout << "FAILED " << title << "\n    " << error.what() << '\n';
            ++failed;
        }
    }
    std::cout << passed << " passed, " << failed << " failed\n";
    return failed == 0 && passed > 0 ? 0 : 1;
}
