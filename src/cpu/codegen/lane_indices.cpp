// A gather by hand needs each lane's index in a general register, and moving them there one by one costs more than
// the loads themselves.
#include "compiler/optimize/steps.hpp"
#include "cpu/codegen/lowering.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cpu {
using namespace llvm;
namespace {

bool takesLane(const User* user) {
    return isa<ExtractElementInst>(user) && isa<ConstantInt>(user->getOperand(1));
}

unsigned laneOf(const User* extraction) {
    return cast<ConstantInt>(extraction->getOperand(1))->getZExtValue();
}

/// Lanes that have only just been loaded are loaded again, singly.
bool reloadLanes(Instruction& indices, ArrayRef<User*> extractions) {
    auto* widened = isa<ZExtInst, SExtInst>(indices) ? cast<CastInst>(&indices) : nullptr;
    auto* load = dyn_cast<LoadInst>(widened ? widened->getOperand(0) : &indices);
    if (!load || !load->isSimple() || load->getType()->getScalarSizeInBits() % 8 != 0)
        return false;
    Type* element = load->getType()->getScalarType();
    for (User* extraction : extractions) {
        // Memory that may change must be read where the whole vector was.
        IRBuilder<> builder(load->hasMetadata(LLVMContext::MD_invariant_load) ? cast<Instruction>(extraction) : load);
        Value* address = builder.CreateConstGEP1_32(element, load->getPointerOperand(), laneOf(extraction));
        Value* lane = compiler::inherit(builder.CreateAlignedLoad(element, address, Align()), *load);
        extraction->replaceAllUsesWith(widened ? builder.CreateCast(widened->getOpcode(), lane, extraction->getType())
                                               : lane);
    }
    return true;
}

void extractInPairs(Instruction& indices, ArrayRef<User*> extractions, unsigned lanes) {
    IRBuilder<> builder(indices.getParent(), *indices.getInsertionPointAfterDef());
    // The fence hides which bits are zero. Given those, LLVM 22 may forget to clear a pair's upper half.
    Type* opaque = FixedVectorType::get(builder.getDoubleTy(), lanes / 2);
    Value* pairs = builder.CreateArithmeticFence(builder.CreateBitCast(builder.CreateFreeze(&indices), opaque), opaque);
    pairs = builder.CreateBitCast(pairs, FixedVectorType::get(builder.getInt64Ty(), lanes / 2));
    for (User* extraction : extractions) {
        builder.SetInsertPoint(cast<Instruction>(extraction));
        const unsigned lane = laneOf(extraction);
        Value* pair = builder.CreateExtractElement(pairs, lane / 2);
        extraction->replaceAllUsesWith(
            builder.CreateTrunc(lane % 2 == 0 ? pair : builder.CreateLShr(pair, 32), extraction->getType()));
    }
}

} // namespace

void streamlineLaneIndices(Function& entry) {
    SmallVector<Instruction*> vectors;
    for (Instruction& instruction : instructions(entry))
        if (instruction.getType()->isVectorTy() && instruction.getType()->isIntOrIntVectorTy(32))
            vectors.push_back(&instruction);
    for (Instruction* indices : vectors) {
        SmallVector<User*> extractions(indices->users());
        erase_if(extractions, std::not_fn(takesLane));
        const unsigned lanes = cast<FixedVectorType>(indices->getType())->getNumElements();
        if (lanes % 4 == 0 && extractions.size() >= lanes && !reloadLanes(*indices, extractions))
            extractInPairs(*indices, extractions, lanes);
    }
}

} // namespace weft::cpu
