#pragma once

#include <llvm/IR/Instructions.h>

namespace weft::compiler {

/// Replaces each call to `function`, which may be null, with what `replacement` builds, and erases the function.
inline void replaceCalls(llvm::Function* function, llvm::function_ref<llvm::Value*(llvm::CallInst&)> replacement) {
    if (function == nullptr)
        return;
    for (llvm::User* user : llvm::make_early_inc_range(function->users())) {
        auto& call = llvm::cast<llvm::CallInst>(*user);
        if (llvm::Value* value = replacement(call))
            call.replaceAllUsesWith(value);
        call.eraseFromParent();
    }
    function->eraseFromParent();
}

} // namespace weft::compiler
