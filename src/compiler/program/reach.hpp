// What a kernel uses, directly or through the functions that it calls.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;

/// A function's name in the source, without the types that mangling adds to an overloaded one.
llvm::StringRef sourceName(const llvm::Function& function);

/// The variables and functions that a constant mentions.
GlobalSet mentionedBy(llvm::Constant& constant);

struct Reach {
    /// Functions and variables, declared or defined, the kernel included.
    GlobalSet globals;
    /// The arrays and structs of all those functions.
    std::uint64_t privateBytes = 0;
    bool hasAssembly = false;
};

/// Looks at each function once, however many kernels share it, and materializes those that it looks at.
class ReachAnalysis {
public:
    /// Throws CL_BUILD_PROGRAM_FAILURE for recursion and for calls through pointers.
    Reach of(llvm::Function& kernel);

private:
    const Reach& directUses(llvm::GlobalValue& user);
    void visit(llvm::GlobalValue& value, Reach& reach, llvm::SmallPtrSetImpl<llvm::GlobalValue*>& callers);

    llvm::DenseMap<llvm::GlobalValue*, std::unique_ptr<Reach>> directUses_;
};

} // namespace weft::compiler
