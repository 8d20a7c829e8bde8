#include "compiler/json.hpp"

#include <llvm/Support/JSON.h>

namespace weft::compiler {

std::string jsonString(std::string_view text) {
    std::string quoted;
    llvm::raw_string_ostream(quoted) << llvm::json::Value(llvm::json::isUTF8(text) ? std::string(text)
                                                                                   : llvm::json::fixUTF8(text));
    return quoted;
}

} // namespace weft::compiler
