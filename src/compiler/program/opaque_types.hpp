// Images, samplers and events reach Weft as LLVM's target extension types, which only SPIR-V back ends understand.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// The function that Clang calls to make a sampler from a constant.
inline constexpr llvm::StringRef samplerInitializer = "__translate_sampler_initializer";

inline bool isImage(const llvm::TargetExtType& type) {
    return type.getName() == "spirv.Image";
}

inline bool isSampler(const llvm::TargetExtType& type) {
    return type.getName() == "spirv.Sampler";
}

/// Turns each image into a constant pointer to its WeftImage and every other opaque type into a 64-bit integer, which
/// keeps all sizes. Calls to __weft_unwrap and to the sampler initializer then vanish. Functions may be replaced.
void lowerOpaqueTypes(llvm::Module& module);

} // namespace weft::compiler
