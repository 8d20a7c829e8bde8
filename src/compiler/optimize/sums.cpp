// Atomic sums that need not take effect at once.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
using namespace llvm;
namespace {

bool mayObserveSums(const Instruction& instruction) {
    return instruction.mayReadOrWriteMemory() && !isBlindSum(instruction) &&
           primitiveOf(instruction) == Primitive::None;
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
    if (cooperation.waits || cooperation.ordersMemory)
        return sums;
    // Sums into the same buffers share their answer.
    DenseMap<const MDNode*, bool> observed;
    for (Instruction& sum : make_filter_range(instructions(body), isBlindSum)) {
        const auto [answer, fresh] = observed.try_emplace(sum.getMetadata(LLVMContext::MD_alias_scope));
        if (fresh)
            answer->second = any_of(instructions(body), [&](const Instruction& other) {
                return mayObserveSums(other) && mayOverlap(sum, other);
            });
        if (!answer->second)
            sums.push_back(cast<AtomicRMWInst>(&sum));
    }
    return sums;
}

} // namespace weft::compiler
