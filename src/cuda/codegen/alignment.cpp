#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// The widest access is 16 bytes.
constexpr unsigned usefulBits = 4;

/// Whether `object` is the start of local memory, or of the buffer or image that an argument holds.
bool startsMemory(const Value& object, const Function& entry, const Variant& variant) {
    if (isa<GlobalVariable>(object))
        return object.getType()->getPointerAddressSpace() == LocalSpace;
    // Where the size of all memory is known, each argument is aligned.
    const auto* load = dyn_cast<LoadInst>(isa<IntToPtrInst>(object) ? cast<User>(object).getOperand(0) : &object);
    if (!load || !variant.facts.smallBuffers)
        return false;
    const auto offset = launchOffset(*load->getPointerOperand(), entry.getArg(0), entry.getDataLayout());
    return any_of(variant.kernel.info.arguments, [&](const ArgumentInfo& argument) {
        return (argument.kind == ArgumentKind::Buffer && offset == argument.offset) ||
               (argument.kind == ArgumentKind::Image && offset == argument.offset + offsetof(WeftImage, data));
    });
}

} // namespace

void raiseAlignments(Function& entry, const Variant& variant) {
    LoopAnalyses analyses(entry);
    ScalarEvolution& evolution = analyses.evolution;
    for (Instruction& access : instructions(entry)) {
        Value* pointer = getLoadStorePointerOperand(&access);
        if (!pointer || !is_contained<unsigned>({GlobalSpace, LocalSpace}, getLoadStoreAddressSpace(&access)))
            continue;
        const SCEV* address = evolution.getSCEV(pointer);
        const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
        if (!base || !startsMemory(*base->getValue(), entry, variant))
            continue;
        const unsigned bits = std::min(evolution.getMinTrailingZeros(evolution.removePointerBase(address)), usefulBits);
        setLoadStoreAlignment(&access, std::max(getLoadStoreAlignment(&access), Align(1U << bits)));
    }
}

} // namespace weft::cuda
