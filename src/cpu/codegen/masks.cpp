// Without mask registers, LLVM packs a mask into narrow lanes wherever it outlives a block or spans several registers,
// and unpacks it again at each use. Here masks become vectors of integers, as wide as the data that they choose
// between.
#include "cpu/codegen/lowering.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>
#include <map>

namespace weft::cpu {
using namespace llvm;
using namespace PatternMatch;
namespace {

bool isMask(const Value& value) {
    return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1);
}

bool isLogic(const Instruction& instruction) {
    return isMask(instruction) && (isa<PHINode, SelectInst, FreezeInst>(instruction) || instruction.isBitwiseLogicOp());
}

/// The width of the elements that most comparisons and choices work on.
unsigned commonestBits(Function& function) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    std::map<unsigned, double> votes = {{32, 0.5}};
    for (const Instruction& instruction : instructions(function)) {
        if (!isa<CmpInst, SelectInst>(instruction))
            continue;
        const auto* data = dyn_cast<FixedVectorType>(instruction.getOperand(1)->getType());
        if (data && is_contained({8U, 16U, 32U, 64U}, data->getScalarSizeInBits()))
            votes[data->getScalarSizeInBits()] +=
                data->getNumElements() * std::pow(8.0, loops.getLoopDepth(instruction.getParent()));
    }
    return max_element(votes, less_second())->first;
}

class MaskWidener {
public:
    MaskWidener(unsigned bits, unsigned registerBytes) : bits_(bits), registerLanes_(registerBytes * 8 / bits) {}

    void run(Function& function) {
        SmallVector<Use*> distant;
        SmallVector<ICmpInst*> tests;
        for (Instruction& user : instructions(function)) {
            if (Value* mask = nullptr;
                match(&user, m_ICmp(m_BitCast(m_Value(mask)), m_CombineOr(m_Zero(), m_AllOnes()))))
                if (isMask(*mask) && cast<ICmpInst>(user).isEquality() && !user.getType()->isVectorTy())
                    tests.push_back(&cast<ICmpInst>(user));
            for (Use& use : user.operands()) {
                const auto* mask = dyn_cast<Instruction>(use);
                // Logic on masks follows its operands; only where a mask is put to use does it have to be narrow.
                if (mask && isMask(*mask) && !isLogic(user) && comesFromAfar(*mask, user.getParent()))
                    distant.push_back(&use);
            }
        }
        for (ICmpInst* test : tests)
            foldRegisters(*test);
        for (Use* use : distant) {
            IRBuilder<> builder(cast<Instruction>(use->getUser()));
            use->set(builder.CreateIsNeg(wide(use->get())));
        }
    }

private:
    bool comesFromAfar(const Instruction& mask, const BasicBlock* block) {
        if (isa<PHINode>(mask) || mask.getParent() != block)
            return true;
        if (!afar_.contains(&mask)) {
            const bool found = isLogic(mask) && any_of(mask.operands(), [&](const Value* operand) {
                                   return isa<Instruction>(operand) &&
                                          (!isMask(*operand) || comesFromAfar(*cast<Instruction>(operand), block));
                               });
            afar_[&mask] = found;
        }
        return afar_.at(&mask);
    }

    /// Tests for any or all lanes in one register, into which the others have been folded.
    void foldRegisters(ICmpInst& test) {
        IRBuilder<> builder(&test);
        const bool all = match(test.getOperand(1), m_AllOnes());
        Value* folded = wide(cast<User>(test.getOperand(0))->getOperand(0));
        unsigned lanes = cast<FixedVectorType>(folded->getType())->getNumElements();
        for (; lanes > registerLanes_ && lanes % 2 == 0; lanes /= 2)
            folded =
                builder.CreateBinOp(all ? Instruction::And : Instruction::Or,
                                    builder.CreateShuffleVector(folded, createSequentialMask(0, lanes / 2, 0)),
                                    builder.CreateShuffleVector(folded, createSequentialMask(lanes / 2, lanes / 2, 0)));
        Value* signs = builder.CreateBitCast(builder.CreateIsNeg(folded), builder.getIntNTy(lanes));
        test.replaceAllUsesWith(
            builder.CreateICmp(test.getPredicate(), signs, ConstantInt::getSigned(signs->getType(), all ? -1 : 0)));
    }

    Value* wide(Value* mask) {
        if (Value* known = wide_.lookup(mask))
            return known;
        Type* type = mask->getType()->getWithNewBitWidth(bits_);
        auto* instruction = dyn_cast<Instruction>(mask);
        IRBuilder<> builder(mask->getContext());
        // A part of a long function gets its masks as arguments.
        if (auto* argument = dyn_cast<Argument>(mask))
            builder.SetInsertPointPastAllocas(argument->getParent());
        if (!instruction)
            return wide_[mask] = builder.CreateSExt(mask, type);
        if (auto* phi = dyn_cast<PHINode>(instruction)) {
            builder.SetInsertPoint(phi);
            PHINode* joined = builder.CreatePHI(type, phi->getNumIncomingValues());
            wide_[mask] = joined;
            for (const Use& incoming : phi->incoming_values())
                joined->addIncoming(wide(incoming), phi->getIncomingBlock(incoming));
            return joined;
        }
        builder.SetInsertPoint(instruction->getNextNode());
        Value* result = isLogic(*instruction) ? wideLogic(builder, *instruction) : nullptr;
        if (Value* flag = getSplatValue(mask))
            result = builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                                               builder.CreateSExt(flag, type->getScalarType()));
        return wide_[mask] = result ? result : builder.CreateSExt(mask, type);
    }

    Value* wideLogic(IRBuilder<>& builder, Instruction& logic) {
        const auto operand = [&](unsigned index) { return wide(logic.getOperand(index)); };
        if (const auto* binary = dyn_cast<BinaryOperator>(&logic))
            return builder.CreateBinOp(binary->getOpcode(), operand(0), operand(1));
        const auto frozen = [&](unsigned index) {
            Value* lanes = operand(index);
            return isGuaranteedNotToBePoison(lanes) ? lanes : builder.CreateFreeze(lanes);
        };
        if (isa<FreezeInst>(logic))
            return frozen(0);
        if (!isMask(*logic.getOperand(0)))
            return builder.CreateSelect(logic.getOperand(0), operand(1), operand(2));
        if (match(&logic, m_LogicalAnd()))
            return builder.CreateAnd(operand(0), frozen(1));
        if (match(&logic, m_LogicalOr()))
            return builder.CreateOr(operand(0), frozen(2));
        return builder.CreateSelect(builder.CreateIsNeg(operand(0)), operand(1), operand(2));
    }

    unsigned bits_;
    unsigned registerLanes_;
    DenseMap<const Value*, Value*> wide_;
    DenseMap<const Value*, bool> afar_;
};

} // namespace

void keepMasksWide(Function& entry, unsigned registerBytes) {
    MaskWidener(commonestBits(entry), registerBytes).run(entry);
}

} // namespace weft::cpu
