#pragma once

#include "compiler/check/accesses.hpp"
#include "compiler/check/origins.hpp"

namespace weft::compiler::check {

/// Builds the calls from checked code to the functions of its Block.
class HostCalls {
public:
    HostCalls(llvm::Function& kernel, std::size_t blockBytes);

    void refuse(Builder& builder, unsigned site, const Access& access, const Origin& origin);
    /// Tells of an access to local memory, which `instruction` is about to make.
    void visit(Builder& builder, unsigned site, llvm::Instruction& instruction, const Access& access,
               const Origin& origin);
    /// Tells of a barrier or a return, unless the group's other work-items came to the same.
    void arrive(llvm::Instruction& at, unsigned site);
    /// Moves the work-item's time on, if `instruction` is a barrier or a barrier's marker.
    void keepTime(llvm::Instruction& instruction);
    /// Tells of the atomics by which work-items may hand local memory to each other.
    void watchLocks(llvm::ArrayRef<llvm::Instruction*> instructions);

    /// Adds the table, and starts each group with its set-up if any call needs one.
    void finish(const Table& table, unsigned subGroupWidth);

private:
    llvm::CallInst* call(llvm::IRBuilderBase& builder, std::size_t function,
                         llvm::ArrayRef<llvm::Value*> arguments) const;
    void prepareGroup();

    llvm::Function& kernel_;
    std::size_t blockBytes_;
    /// What all sites share is computed before this instruction.
    llvm::Instruction* start_;
    llvm::GlobalVariable* table_;
    /// These four are null until a call needs the group.
    llvm::Value* group_ = nullptr;
    llvm::Value* item_ = nullptr;
    llvm::Value* time_ = nullptr;
    llvm::Value* barriers_ = nullptr;
    /// The largest size that divides the place and size of every access to local memory.
    llvm::Align cell_{128};
};

} // namespace weft::compiler::check
