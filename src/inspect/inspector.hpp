// What the weft command asks of libweft.so, which spares it an LLVM of its own. The interface is private: both sides
// come from one build. Each has its own C++ library, so no exception and no ownership passes between them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace weft::inspect {

struct CompileRequest {
    std::string file;
    /// "cpu", "gpu", or a model of GPU that need not be present, such as "sm_90".
    std::string device = "cpu";
    std::string options;
    std::vector<std::string> definitions;
    std::vector<std::string> includeFolders;
    /// Empty for all of them.
    std::string kernel;

    /// "binary", "ir", "asm" or "ptx"; empty if nothing is to be written.
    std::string emit;
    bool explain = false;
    std::string output = "-";

    /// The launch to tune for. Either size may be empty, and each argument is NAME=VALUE.
    std::vector<std::size_t> global;
    std::vector<std::size_t> local;
    std::vector<std::string> arguments;
};

/// Each function prints its results or its failure, and returns whether it succeeded.
struct Inspector {
    const char* version;
    bool (*listDevices)();
    bool (*compile)(const CompileRequest& request);
    bool (*showCache)();
    bool (*clearCache)();
};

} // namespace weft::inspect

extern "C" [[gnu::visibility("default")]] const weft::inspect::Inspector* weftInspector();
