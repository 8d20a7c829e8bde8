#pragma once

#include <functional>

namespace weft::compiler {

/// Runs `work` on a large stack of Weft's own, in the default floating-point mode, and passes on what it throws.
/// LLVM's fatal errors become exceptions. All use of LLVM goes through here; calls may nest.
void withCompilerStack(const std::function<void()>& work);

} // namespace weft::compiler
