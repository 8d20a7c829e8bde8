#pragma once

#include <string>
#include <vector>

namespace weft::tool {

struct RunRequest {
    /// The program and its arguments.
    std::vector<std::string> command;
    bool check = false;
    bool profile = false;
    std::string trace;
};

/// Runs a program with Weft as its only platform, and returns the status to exit with.
int run(const RunRequest& request);

} // namespace weft::tool
