#pragma once

#include "compiler/check/table.hpp"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <array>

namespace weft::compiler::check {

/// Checks that are decided at compile time fold away as they are built.
using Builder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

/// Loads a field of the Block that follows a launch block of `blockBytes`.
llvm::Value* loadFromBlock(llvm::IRBuilderBase& builder, llvm::Type* type, std::size_t blockBytes, std::size_t offset);

/// The object that a pointer was derived from, and where it points in that, as 64-bit values that the code computes.
enum OriginField : std::uint8_t {
    ObjectNumber,
    Offset,
    Readable,
    Writable,
    /// Where the object starts in local memory; negative if it is elsewhere.
    LocalStart,
    OriginFields,
};
using Origin = std::array<llvm::Value*, OriginFields>;

/// Follows pointers back to their markers. The kernel's control flow must not change while this is in use.
class Origins {
public:
    /// Notes in the table where its local variables are.
    Origins(llvm::Function& kernel, std::size_t blockBytes, Table& table);

    /// Adds the code that computes it, next to the code that computes the pointer.
    Origin of(llvm::Value* pointer);

private:
    Origin derive(llvm::Instruction& pointer);
    Origin ofMarker(Builder& builder, llvm::Instruction& marker);
    Origin ofJoin(llvm::PHINode& phi);
    Origin lookUp(Builder& builder, llvm::Instruction& pointer);
    [[nodiscard]] Origin fixed(std::uint64_t object, std::uint64_t offset, std::uint64_t bytes) const;
    [[nodiscard]] Builder after(llvm::Instruction& instruction) const;

    llvm::Function& kernel_;
    std::size_t blockBytes_;
    Table& table_;
    llvm::DominatorTree dominators_;
    llvm::SmallVector<llvm::Instruction*> markers_;
    llvm::DenseMap<const llvm::Value*, Origin> known_;
};

} // namespace weft::compiler::check
