// Atomic sums that need not take effect at once.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// Whether nothing but other blind sums can touch the memory that `sum` updates.
bool isUnobserved(const Instruction& sum) {
    return all_of(instructions(*sum.getFunction()), [&](const Instruction& other) {
        return !other.mayReadOrWriteMemory() || isBlindSum(other) || primitiveOf(other) != Primitive::None ||
               !mayOverlap(sum, other);
    });
}

} // namespace

bool isBlindSum(const Instruction& instruction) {
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    return update && update->use_empty() && update->getPointerAddressSpace() == GlobalSpace &&
           update->getType()->isIntegerTy(32) &&
           is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
}

SmallVector<AtomicRMWInst*> findDeferrableSums(Function& body, const Cooperation& cooperation) {
    SmallVector<AtomicRMWInst*> sums;
    if (!cooperation.waits && !cooperation.ordersMemory)
        for (Instruction& instruction : instructions(body))
            if (isBlindSum(instruction) && isUnobserved(instruction))
                sums.push_back(cast<AtomicRMWInst>(&instruction));
    return sums;
}

} // namespace weft::compiler
