// The steps that pipeline.cpp strings together, each on the scalar code of one work-item.
#pragma once

#include "compiler/pipeline.hpp"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace llvm {
class Loop;
} // namespace llvm

namespace weft::compiler {

struct LoopAnalyses;

/// Replaces the primitives that describe the device with constants.
void bindTarget(llvm::Module& module, const Target& target);

/// Makes every integer division total, so that none traps and none lets the optimiser assume a divisor non-zero.
void guardDivisions(llvm::Function& function);

/// Gives the divisions and square roots that markInexactDivisions() has marked to a GPU's approximate instructions.
void approximateDivisions(llvm::Function& function);

/// Inlines all that `kernel` calls, except functions marked noinline, and large pure computations whose copies would
/// be over budget. Fails if the kernel still grows past the limit.
void inlineCalls(llvm::Function& kernel);

/// Inlines the functions marked noinline, which have waited for constant arguments. Cold ones remain calls.
/// Returns whether there were any.
bool inlineLateCalls(llvm::Function& kernel);

/// Reads arguments and constant memory in place, rather than from private copies that never change.
void forwardConstantCopies(llvm::Function& kernel);

/// Lets a private volatile variable that is set only once live in a register. Programs use those to steer a GPU's
/// compiler, or to pin down rounding, so this must follow settleArithmetic(). Returns whether there were any.
bool relaxVolatileConstants(llvm::Function& kernel);

/// Decides each contraction and then drops the fast-math flags, so that no later step can change a result's bits.
void settleArithmetic(llvm::Function& function, const Target& target);

Cooperation findCooperation(llvm::Function& kernel);

/// Whether a loop's exit may wait for another work-item's write.
bool mayWait(llvm::Function& function);

/// Fills in the prepared kernel's factOffsets and formatOffsets.
void findFactOffsets(const llvm::Function& kernel, Prepared& prepared);

/// Moves the kernel's code into a function with the parameters of BodyParameter, and derives its ids from them.
llvm::Function& bindIds(llvm::Function& kernel, const Variant& variant, Layout layout);

/// Turns loads of known words of the launch block into constants, and marks the rest as invariant.
void bindFacts(llvm::Function& body, const Facts& facts);

/// Says on each access what it cannot overlap, and on each buffer whether it is small.
void markMemory(llvm::Function& body, const Variant& variant);

/// False if what markMemory() found, or their address spaces, keep one instruction from affecting the other.
bool mayOverlap(const llvm::Instruction& a, const llvm::Instruction& b);

/// Whether it is an atomic addition to, or subtraction from, 32 bits of global memory, whose result is unused.
bool isBlindSum(const llvm::Instruction& instruction);

/// The blind sums whose memory nothing else in the kernel can touch, so that they may take effect at its end.
llvm::SmallVector<llvm::AtomicRMWInst*> findDeferrableSums(llvm::Function& body, const Cooperation& cooperation);

/// Passes on what is known about the memory that `access` touches.
template <typename Wide>
Wide* inherit(Wide* wide, const llvm::Instruction& access) {
    wide->copyMetadata(access, {llvm::LLVMContext::MD_alias_scope, llvm::LLVMContext::MD_noalias});
    if (isa<llvm::LoadInst>(wide))
        wide->copyMetadata(access, {llvm::LLVMContext::MD_invariant_load});
    return wide;
}

/// Says that an access touches nothing but private memory that has been moved out of the stack.
void markPrivate(llvm::Instruction& access);

/// Whether `object` is the start of memory so small that every offset within it fits 31 bits, with room to spare.
bool isSmallObject(const llvm::Value& object);

/// Unrolls, within a budget, short loops and those that keep a private array out of registers.
/// Returns whether it unrolled any.
bool unrollLoops(llvm::Function& body, const Variant& variant);

/// Repeats a loop's body `count` times in each round, with a second loop for any rounds left over.
bool unrollBy(llvm::Loop& loop, unsigned count, LoopAnalyses& analyses);

/// Splits a loop that keeps more independent results than fit in `registers` into loops that each keep some.
void splitCrowdedLoops(llvm::Function& body, unsigned registers);

/// Does arithmetic on widened bytes and shorts in 16 bits, where the values allow it.
void narrowIntegers(llvm::Function& body);

/// In innermost loops, does arithmetic on whole vectors where it is the same for each component of a loaded one.
/// Returns whether that changed anything. The body must be in LCSSA form.
bool packComponents(llvm::Function& body);

/// Whether it takes a component from a vector by an index that is not a constant.
bool picksAtRunTime(const llvm::Instruction& instruction);

struct ComponentChoice {
    /// Whether floatN arithmetic mixes components so much that it is better done one component at a time.
    bool split = false;
    /// Whether the other way might be faster all the same.
    bool close = false;
};

ComponentChoice chooseComponents(llvm::Function& body);

} // namespace weft::compiler
