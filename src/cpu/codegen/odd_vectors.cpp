// LLVM hands a vector from one block to another element by element unless its length is a power of two. A tile of
// float3 or of RGB pixels is three times such a length.
#include "cpu/codegen/lowering.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cpu {
using namespace llvm;
namespace {

bool hasOddLength(const Value& value) {
    const auto* type = dyn_cast<FixedVectorType>(value.getType());
    return type && !isPowerOf2_32(type->getNumElements());
}

unsigned lengthOf(const Value& vector) {
    return cast<FixedVectorType>(vector.getType())->getNumElements();
}

class Padder {
public:
    /// Makes a use take its operand from the padded copy.
    void reroute(Use& use) {
        Value* whole = padded(use.get());
        IRBuilder<> builder(cast<Instruction>(use.getUser()));
        use.set(builder.CreateShuffleVector(whole, createSequentialMask(0, lengthOf(*use), 0)));
    }

private:
    Value* padded(Value* vector) {
        if (Value* known = padded_.lookup(vector))
            return known;
        const unsigned length = lengthOf(*vector);
        IRBuilder<> builder(vector->getContext());
        if (auto* phi = dyn_cast<PHINode>(vector)) {
            builder.SetInsertPoint(phi);
            PHINode* joined = builder.CreatePHI(FixedVectorType::get(phi->getType()->getScalarType(), bit_ceil(length)),
                                                phi->getNumIncomingValues());
            padded_[vector] = joined;
            for (const Use& incoming : phi->incoming_values())
                joined->addIncoming(padded(incoming), phi->getIncomingBlock(incoming));
            return joined;
        }
        if (auto* instruction = dyn_cast<Instruction>(vector))
            builder.SetInsertPoint(instruction->getNextNode());
        else if (auto* argument = dyn_cast<Argument>(vector))
            builder.SetInsertPointPastAllocas(argument->getParent());
        return padded_[vector] =
                   builder.CreateShuffleVector(vector, createSequentialMask(0, length, bit_ceil(length) - length));
    }

    DenseMap<const Value*, Value*> padded_;
};

} // namespace

bool padOddVectors(Function& entry) {
    SmallVector<Use*> distant;
    for (Instruction& user : instructions(entry))
        for (Use& use : user.operands())
            if (const auto* source = dyn_cast<Instruction>(use); source && hasOddLength(*source))
                if (!isa<PHINode>(user) && (isa<PHINode>(source) || source->getParent() != user.getParent()))
                    distant.push_back(&use);
    Padder padder;
    for (Use* use : distant)
        padder.reroute(*use);
    return !distant.empty();
}

} // namespace weft::cpu
