// The steps that ptx.cpp strings together.
#pragma once

#include "cuda/codegen/ptx.hpp"

#include <optional>

namespace llvm {
class Function;
class Module;
class StringRef;
class TargetMachine;
} // namespace llvm

namespace weft::cuda {

inline constexpr std::int64_t wordBytes = 4;
/// The most that one load or store moves.
inline constexpr std::int64_t widestBytes = 16;

/// Whether the kernel's work-items may be regrouped, and so which layout its body needs.
bool mayMerge(const compiler::Variant& variant);

/// Turns each loop that adds to a float by compare-and-swap into the GPU's atomic sum.
void replaceSwapLoops(llvm::Function& body);

/// Turns each access to a small private array at an index that varies into a choice among all its elements.
void selectElements(llvm::Function& body);
bool hasSelectableArrays(llvm::Function& body);

/// Has each filtered read find its texture's handle after the launch block, and lists those textures.
std::vector<TextureUse> bindTextures(llvm::Function& body, const compiler::KernelInfo& kernel);

/// The plan of the variant's candidate, if there is such a candidate.
std::optional<Plan> choosePlan(llvm::Function& body, const compiler::Variant& variant, const Gpu& gpu);

/// How far apart the work-items of a tile lie along x.
unsigned stepOf(const Plan& plan, const compiler::Facts& facts);

/// Where WEFT_DUMP names a folder, writes there in words what the plan is, and which source lines cost most.
void explain(llvm::Function& body, const compiler::Variant& variant, const Plan& plan);

/// Builds the function that runs a plan's tile, as compiler::widen() describes it, out of scalar operations.
llvm::Function& buildTile(llvm::Function& body, const compiler::Variant& variant, const Plan& plan);

/// Wraps the body in a GPU kernel that gives each thread its work-items. The module is still spir64.
llvm::Function& buildEntry(llvm::Function& body, const compiler::Variant& variant, const Plan& plan, const Gpu& gpu,
                           std::size_t textures);

/// Marks the atomic sums into buffers that a block may gather in shared memory. Returns whether there are any.
bool markGatherableSums(llvm::Function& body, const compiler::Variant& variant);

/// Sends the marked sums near the start of each buffer to shared memory, which the block adds to the buffer when it
/// ends. Every thread must reach the entry's one return.
void gatherSums(llvm::Function& entry);

/// Replaces the remaining primitives with the GPU's own operations.
void lowerPrimitives(llvm::Module& module);

/// A sub-group operation involves the lanes that are active. Where no lane can have branched away, this names all
/// of them instead, which is quicker, and gathers any that have fallen out of step. It reads spir64's address spaces.
void nameWholeWarps(llvm::Function& entry, const llvm::TargetMachine& machine);

/// Leaves only relaxed atomics and fences, with PTX's scopes. LLVM would ignore the order of a read-modify-write.
void lowerAtomics(llvm::Module& module);

/// Turns spir64's address spaces into NVPTX's. Private, constant and generic pointers all become generic ones, for
/// LLVM to resolve. Loads of constant memory are marked invariant, which sends them through the read-only cache.
void retargetAddressSpaces(llvm::Function& entry);

/// Asks for short inner loops that load to be unrolled, so that several loads are in flight, and neighbours can join.
void requestUnrolling(llvm::Function& entry, unsigned mostCopies);

/// Starts loads before the branches and stores that precede them, in batches that take about so many registers.
void hoistLoads(llvm::Function& entry, unsigned registers);

/// Replaces neighbouring loads of read-only memory with loads of the aligned words that hold them.
void joinLoads(llvm::Function& entry);

/// Has each whole warp move the rows that its threads load or store through shared memory, as the plan asks.
void exchangeRows(llvm::Function& entry, const Plan& plan);

/// Where two words are added to a 64-bit product, as in long multiplication, adds them to each other first.
void addWordsBeforeProducts(llvm::Function& entry);

/// Turns an integer operation with an operand that may be chosen as its identity into a choice of whether to do it.
void predicateUpdates(llvm::Function& entry);

/// Sums the products, or the distances, of two words' bytes in one instruction.
void packByteSums(llvm::Function& entry);

/// Hides constant operands of approximate instructions from the assembler. It would compute those results exactly,
/// and so give a variant that knows more other bits.
void hideConstants(llvm::Function& entry);

/// Keeps the back end from working out one address from another, where their indices may have wrapped.
void hideWrappingIndices(llvm::Function& function);

/// Spells the negations and magnitudes of 16-bit integers in ways that the assembler gets right.
std::string withoutShortNegations(llvm::StringRef ptx);

/// Keeps the assembler from fusing a 16-bit minimum or maximum with a comparison, which it gets wrong.
std::string withoutFusedExtremes(llvm::StringRef ptx);

/// Gives each access to a buffer or to local memory the alignment that its offset proves, so that the back end can
/// join neighbours into wide ones.
void raiseAlignments(llvm::Function& entry, const compiler::Variant& variant);

/// LLVM's NVPTX back end, for the newest target and PTX version that it shares with the card and the driver.
std::unique_ptr<llvm::TargetMachine> createMachine(const Gpu& gpu);

/// Any caching but the usual is only for a module without inline PTX.
std::string emitPtx(llvm::Module& module, llvm::TargetMachine& machine, Caching caching);

} // namespace weft::cuda
