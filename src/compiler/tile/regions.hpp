// How one thread runs a whole group: the body is cut at its barriers, and each piece runs for every work-item in turn.
#pragma once

#include "compiler/pipeline.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// A region's parameters, after those of BodyParameter.
enum RegionParameter : std::uint8_t {
    PrivateMemory = BodyParameters,
    /// The values that the whole group shares, as they stood at the barrier. The region only reads these.
    SharedBefore,
    /// A copy of them, which the region updates. It starts with the next region's number, an i32.
    SharedAfter,
    RegionParameters,
};

/// All the code that one work-item can reach from the start, or from one barrier, before the next barrier.
struct Region {
    llvm::Function* function = nullptr;
    /// The regions that may follow. The end of the kernel is number 0, and nothing stores it.
    llvm::SmallVector<unsigned, 2> successors;
};

struct Regions {
    std::vector<Region> list;
    std::uint64_t sharedBytes = 0;
    /// The private memory of one slot. With one region there is a slot for each work-item of a tile; with more,
    /// there are groupSlots().
    std::uint64_t slotBytes = 0;
};

/// Spares a cache line, so that one work-item's data does not all fall into one set of the cache.
constexpr std::uint64_t groupSlots(std::uint64_t groupItems) {
    return (groupItems + 31) & ~std::uint64_t{15};
}

/// Consumes the body. Private arrays move to PrivateMemory, and the tests of address spaces are resolved.
Regions splitIntoRegions(llvm::Function& body, const Facts& facts, Layout layout);

/// Copies a computation that depends on a function's parameters alone, replacing those with `arguments` if given.
llvm::Value* copyComputation(llvm::IRBuilder<>& builder, llvm::Value* value,
                             llvm::ArrayRef<llvm::Value*> arguments = {});

/// What can be told of emitItemLimit() in advance.
struct ItemLimit {
    std::uint64_t most = UINT64_MAX;
    bool varies = false;
};
ItemLimit findItemLimit(llvm::Function& region, unsigned axis);

/// How many work-items along `axis` need to run the region: fewer than `extent` if a guard such as `id < n` or
/// `id == 0` keeps the rest from having any effect, but at least one. `arguments` are the region's.
llvm::Value* emitItemLimit(llvm::IRBuilder<>& builder, llvm::Function& region, unsigned axis, llvm::Value* extent,
                           llvm::ArrayRef<llvm::Value*> arguments);

} // namespace weft::compiler
