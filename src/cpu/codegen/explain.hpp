#pragma once

#include "cpu/codegen/plan.hpp"

namespace weft::cpu {

/// Where WEFT_DUMP names a folder, writes there in words how each region is tiled, and which source lines cost most.
void explain(const compiler::Variant& variant, compiler::Layout layout, llvm::ArrayRef<Plan> plans);

} // namespace weft::cpu
