// The GPU's code generator. It needs neither a GPU nor the CUDA driver.
#pragma once

#include "compiler/pipeline.hpp"
#include "cuda/codegen/plan.hpp"

#include <optional>
#include <string>

namespace weft::cuda {

inline constexpr compiler::Target gpuTarget = {.subGroupWidth = warpThreads, .gpu = true, .fma = true};

/// The kernel's parameters are the launch block and, if the plan is merged, the three 64-bit ids of its first block.
struct Ptx {
    Plan plan;
    std::string entry;
    std::string text;
};

/// Nothing if the variant asks for a rival and there are no more. Call it on the compiler stack.
std::optional<Ptx> generatePtx(const compiler::Variant& variant, const Gpu& gpu);

} // namespace weft::cuda
