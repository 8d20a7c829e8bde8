// How a kernel's loads and stores lie to each other.
#pragma once

#include "compiler/optimize/loop_analyses.hpp"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>

namespace weft::cuda {

/// A load or store at a constant distance from the first of its family.
struct Member {
    llvm::Instruction* access;
    std::int64_t offset;
    std::int64_t bytes;

    [[nodiscard]] std::int64_t end() const { return offset + bytes; }
};

/// Accesses of one block, by rising offset.
struct Family {
    /// The one that runs first.
    llvm::Instruction* first;
    llvm::SmallVector<Member> members;
};

class Accesses {
public:
    explicit Accesses(llvm::Function& entry);

    /// Whether it is an ordinary load or store of a buffer.
    static bool isPlain(const llvm::Instruction& instruction);
    static bool isReadOnly(const llvm::Instruction& instruction);

    /// The families of two or more among the plain accesses that are wanted.
    std::vector<Family> families(llvm::function_ref<bool(const llvm::Instruction&)> wanted);
    /// Whether a plain access must keep its order with another instruction.
    bool conflict(llvm::Instruction& access, llvm::Instruction& other);

    compiler::LoopAnalyses analyses;

private:
    /// How many bytes `a` lies after `b`, where that is fixed.
    std::optional<std::int64_t> distance(llvm::Instruction& a, llvm::Instruction& b);

    llvm::Function& entry_;
    llvm::BasicAAResult basic_;
    llvm::ScopedNoAliasAAResult scoped_;
    llvm::AAResults aliases_;
};

} // namespace weft::cuda
