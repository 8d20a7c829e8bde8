#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Scalar evolution and all that it rests on, outside a pass manager.
struct LoopAnalyses {
    explicit LoopAnalyses(llvm::Function& function)
        : dominators(function), loops(dominators), assumptions(function),
          libraryImpl(function.getParent()->getTargetTriple()), library(libraryImpl),
          evolution(function, library, assumptions, dominators, loops) {}

    llvm::DominatorTree dominators;
    llvm::LoopInfo loops;
    llvm::AssumptionCache assumptions;
    llvm::TargetLibraryInfoImpl libraryImpl;
    llvm::TargetLibraryInfo library;
    llvm::ScalarEvolution evolution;
};

} // namespace weft::compiler
