// The functions of builtins/primitives.h, as they appear in IR.
#pragma once

#include "compiler/address_spaces.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

enum class Primitive : std::uint8_t {
    None,
    Launch,
    ItemX,
    ItemY,
    ItemZ,
    GroupX,
    GroupY,
    GroupZ,
    LocalX,
    LocalY,
    LocalZ,
    LocalMemory,
    IsLocal,
    IsPrivate,
    SubGroupWidth,
    OnGpu,
    HasFma,
    Slot,  ///< The compiler's own: a work-item's place in its tile.
    Slots, ///< The compiler's own: the work-items in a tile.
    Lane,
    Barrier,
    Shuffle,
    Ballot,
    SubGroupBarrier,
};

/// The primitive that `value` calls, if it is such a call.
Primitive primitiveOf(const llvm::Value& value);

/// The Y or Z form of an X primitive.
inline Primitive along(Primitive x, unsigned dimension) {
    return static_cast<Primitive>(static_cast<unsigned>(x) + dimension);
}

bool isSubGroupOperation(const llvm::Value& value);

/// A function with this attribute counts as using primitives, and so is always inlined.
inline constexpr llvm::StringLiteral mustInline = "weft.inline";

/// Whether the function calls any primitive or holds inline assembly.
bool usesPrimitives(const llvm::Function& function);

/// Calls a primitive that takes nothing and returns an i32.
llvm::Value* callPrimitive(llvm::IRBuilder<>& builder, Primitive primitive);

/// Replaces each call of `primitive` with what `replacement` builds in its place; null for a void one.
void replaceCalls(llvm::Module& module, Primitive primitive,
                  llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, llvm::CallInst&)> replacement);

/// Tells the optimiser what each primitive may and may not do.
void describePrimitives(llvm::Module& module);

/// The offset in the launch block that `pointer` addresses, if it is a constant distance from `block`, or from
/// __weft_launch() where `block` is null.
std::optional<std::uint32_t> launchOffset(const llvm::Value& pointer, const llvm::Value* block,
                                          const llvm::DataLayout& layout);

/// Loads a field of the launch block, which never changes while a kernel runs.
llvm::Value* loadLaunchField(llvm::IRBuilder<>& builder, llvm::Value* block, llvm::Type* type, std::size_t offset);
llvm::Value* loadLocalSize(llvm::IRBuilder<>& builder, llvm::Value* block, unsigned dimension);

} // namespace weft::compiler
