// C computes on pixels as ints. Where the values stay small, a register holds twice as many of them as shorts.
#include "compiler/optimize/steps.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr unsigned wideBits = 32;
constexpr unsigned narrowBits = 16;

bool fitsUnsigned(const ConstantRange& range) {
    return range.getActiveBits() <= narrowBits;
}

bool fitsSigned(const ConstantRange& range) {
    return range.getMinSignedBits() <= narrowBits;
}

class Narrower {
public:
    void visit(Instruction& instruction) {
        const SmallVector<Value*, 2> inputs = inputsOf(instruction);
        if (inputs.empty() || !all_of(inputs, [&](const Value* input) { return rangeOf(input).has_value(); }))
            return;
        const auto ranges = to_vector<2>(map_range(inputs, [&](const Value* input) { return *rangeOf(input); }));
        if (!takesNarrowInputs(instruction, ranges))
            return;
        if (!isa<ICmpInst>(instruction)) {
            const ConstantRange range = resultOf(instruction, ranges);
            if (!fitsSigned(range) && !fitsUnsigned(range))
                return;
            ranges_.try_emplace(&instruction, range);
        }
        order_.push_back(&instruction);
    }

    void rewrite() {
        SmallVector<WeakTrackingVH> old;
        for (Instruction* instruction : order_) {
            IRBuilder<> builder(instruction);
            narrow_[instruction] = narrowed(builder, *instruction);
        }
        for (Instruction* instruction : order_) {
            IRBuilder<> builder(instruction);
            const bool isSigned = ranges_.contains(instruction) && !fitsUnsigned(ranges_.at(instruction));
            instruction->replaceAllUsesWith(
                builder.CreateIntCast(narrow_[instruction], instruction->getType(), isSigned));
            old.emplace_back(instruction);
        }
        RecursivelyDeleteTriviallyDeadInstructionsPermissive(old);
    }

private:
    /// The int operands of an operation that could be done on shorts; none if it could not.
    static SmallVector<Value*, 2> inputsOf(Instruction& instruction) {
        const Value* subject = isa<ICmpInst>(instruction) ? instruction.getOperand(0) : &instruction;
        if (!subject->getType()->isIntegerTy(wideBits))
            return {};
        if (isa<SelectInst>(instruction))
            return {instruction.getOperand(1), instruction.getOperand(2)};
        if (isa<BinaryOperator, ICmpInst, MinMaxIntrinsic>(instruction))
            return {instruction.getOperand(0), instruction.getOperand(1)};
        const auto* call = dyn_cast<IntrinsicInst>(&instruction);
        return call && call->getIntrinsicID() == Intrinsic::abs ? SmallVector<Value*, 2>{call->getArgOperand(0)}
                                                                : SmallVector<Value*, 2>{};
    }

    /// Known only for what is cheap to have as a short: constants, widened bytes and shorts, and earlier results.
    [[nodiscard]] std::optional<ConstantRange> rangeOf(const Value* value) const {
        if (const auto* constant = dyn_cast<ConstantInt>(value))
            return ConstantRange(constant->getValue());
        if (const auto* widened = dyn_cast<CastInst>(value); isa<ZExtInst, SExtInst>(value)) {
            const unsigned bits = widened->getSrcTy()->getIntegerBitWidth();
            if (bits == 8 || bits == narrowBits)
                return ConstantRange::getFull(bits).castOp(widened->getOpcode(), wideBits);
        }
        const auto found = ranges_.find(value);
        return found == ranges_.end() ? std::nullopt : std::optional(found->second);
    }

    /// Whether the result's low bits follow from the inputs' low bits.
    static bool takesNarrowInputs(const Instruction& instruction, ArrayRef<ConstantRange> inputs) {
        if (all_of(inputs, std::mem_fn(&ConstantRange::isSingleElement)))
            return false;
        if (instruction.isShift() && inputs[1].getUnsignedMax().uge(narrowBits))
            return false;
        if (instruction.isIntDivRem() && !(inputs[1].isSingleElement() && inputs[1].isAllPositive()))
            return false;
        switch (instruction.getOpcode()) {
        case Instruction::LShr:
        case Instruction::UDiv:
        case Instruction::URem: return all_of(inputs, fitsUnsigned);
        case Instruction::AShr:
        case Instruction::SDiv:
        case Instruction::SRem:
        case Instruction::Call: return all_of(inputs, fitsSigned);
        case Instruction::ICmp:
            return all_of(inputs, fitsSigned) ||
                   (!cast<ICmpInst>(instruction).isSigned() && all_of(inputs, fitsUnsigned));
        default: return true;
        }
    }

    static ConstantRange resultOf(const Instruction& instruction, ArrayRef<ConstantRange> inputs) {
        if (const auto* binary = dyn_cast<BinaryOperator>(&instruction))
            return inputs[0].binaryOp(binary->getOpcode(), inputs[1]);
        if (isa<SelectInst>(instruction))
            return inputs[0].unionWith(inputs[1]);
        return inputs.size() == 1 ? inputs[0].abs()
                                  : ConstantRange::intrinsic(cast<IntrinsicInst>(instruction).getIntrinsicID(), inputs);
    }

    Value* narrowed(IRBuilder<>& builder, Instruction& instruction) {
        SmallVector<Value*, 2> inputs = inputsOf(instruction);
        for (Value*& input : inputs) {
            const auto* widened = dyn_cast<CastInst>(input);
            input = widened
                        ? builder.CreateIntCast(widened->getOperand(0), builder.getInt16Ty(), isa<SExtInst>(widened))
                    : isa<Constant>(input) ? builder.CreateTrunc(input, builder.getInt16Ty())
                                           : narrow_.at(input);
        }
        if (const auto* binary = dyn_cast<BinaryOperator>(&instruction))
            return builder.CreateBinOp(binary->getOpcode(), inputs[0], inputs[1]);
        if (const auto* comparison = dyn_cast<ICmpInst>(&instruction))
            return builder.CreateICmp(comparison->getPredicate(), inputs[0], inputs[1]);
        if (isa<SelectInst>(instruction))
            return builder.CreateSelect(instruction.getOperand(0), inputs[0], inputs[1]);
        return builder.CreateBinaryIntrinsic(cast<IntrinsicInst>(instruction).getIntrinsicID(), inputs[0],
                                             inputs.size() > 1 ? inputs[1] : builder.getFalse());
    }

    DenseMap<const Value*, ConstantRange> ranges_;
    SmallVector<Instruction*> order_;
    DenseMap<const Value*, Value*> narrow_;
};

} // namespace

void narrowIntegers(Function& body) {
    Narrower narrower;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&body))
        for (Instruction& instruction : *block)
            narrower.visit(instruction);
    narrower.rewrite();
}

} // namespace weft::compiler
