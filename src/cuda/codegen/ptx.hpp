// The GPU's code generator. It needs neither a GPU nor the CUDA driver.
#pragma once

#include "compiler/pipeline.hpp"
#include "cuda/codegen/search.hpp"

#include <optional>
#include <string>
#include <vector>

namespace weft::cuda {

inline constexpr compiler::Target gpuTarget = {.subGroupWidth = warpThreads, .gpu = true, .fma = true};

/// An image that a kernel may filter through the texture units, with one sampler.
struct TextureUse {
    /// Where the image stands in the launch block.
    std::uint32_t offset = 0;
    std::uint32_t sampler = 0;
    std::uint32_t dimensions = 0;

    bool operator==(const TextureUse&) const = default;
};

/// Where the textures' 64-bit handles follow a launch block of that size.
constexpr std::size_t texturesAfter(std::size_t blockBytes) {
    return (blockBytes + 7) / 8 * 8;
}

/// The kernel's parameters are the launch block with its textures and, if the plan is merged, the three 64-bit ids of
/// its first block.
struct Ptx {
    Plan plan;
    std::vector<TextureUse> textures;
    std::string entry;
    std::string text;
};

/// Nothing if the variant asks for a rival and there are no more. Call it on the compiler stack.
std::optional<Ptx> generatePtx(const compiler::Variant& variant, const Gpu& gpu);

} // namespace weft::cuda
