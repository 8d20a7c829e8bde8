// Images, samplers and events reach Weft as LLVM's target extension types, which only SPIR-V back ends understand.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// The function that Clang calls to make a sampler from a constant.
inline constexpr llvm::StringRef samplerInitializer = "__translate_sampler_initializer";

/// Turns them into the pointers that the SPIR-V translator uses: global for an image, constant for a sampler, private
/// for the rest. Calls to __weft_unwrap and to the sampler initializer become casts. Functions may be replaced.
void lowerOpaqueTypes(llvm::Module& module);

} // namespace weft::compiler
