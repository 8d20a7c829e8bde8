#include "cpu/codegen/lowering.hpp"

#include "compiler/optimize/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace weft::cpu {
using namespace llvm;
using namespace PatternMatch;
namespace {

bool staysWithinGroup(const Instruction& atomic) {
    const auto scope = atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic));
    if (isa<FenceInst>(atomic))
        return scope == "workgroup" || scope == "subgroup";
    const Value* pointer = atomic.getOperand(isa<StoreInst>(atomic) ? 1 : 0);
    return pointer->getType()->getPointerAddressSpace() == compiler::LocalSpace;
}

bool isMask(const Value& value) {
    return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1);
}

class MaskWidener {
public:
    void run(Function& function) {
        SmallVector<Use*> distant;
        for (Instruction& user : instructions(function)) {
            for (Use& use : user.operands()) {
                const auto* mask = dyn_cast<Instruction>(use);
                // Logic on masks follows its operands; only where a mask is put to use does it have to be narrow.
                if (mask && isMask(*mask) && !isLogic(user) && comesFromAfar(*mask, user.getParent()))
                    distant.push_back(&use);
            }
        }
        for (Use* use : distant) {
            IRBuilder<> builder(cast<Instruction>(use->getUser()));
            use->set(builder.CreateIsNeg(wide(use->get())));
        }
    }

private:
    static bool isLogic(const Instruction& instruction) {
        return isMask(instruction) &&
               (isa<PHINode, SelectInst, FreezeInst>(instruction) || instruction.isBitwiseLogicOp()) &&
               (!isa<SelectInst>(instruction) || isMask(*instruction.getOperand(0)));
    }

    bool comesFromAfar(const Instruction& mask, const BasicBlock* block) {
        if (isa<PHINode>(mask) || mask.getParent() != block)
            return true;
        if (!afar_.contains(&mask)) {
            const bool found =
                isLogic(mask) && any_of(mask.operands(), [&](const Value* operand) {
                    return isa<Instruction>(operand) && comesFromAfar(*cast<Instruction>(operand), block);
                });
            afar_[&mask] = found;
        }
        return afar_.at(&mask);
    }

    Value* wide(Value* mask) {
        if (Value* known = wide_.lookup(mask))
            return known;
        Type* type = mask->getType()->getWithNewBitWidth(32);
        auto* instruction = dyn_cast<Instruction>(mask);
        IRBuilder<> builder(mask->getContext());
        if (!instruction)
            return builder.CreateSExt(mask, type);
        if (auto* phi = dyn_cast<PHINode>(instruction)) {
            builder.SetInsertPoint(phi);
            PHINode* joined = builder.CreatePHI(type, phi->getNumIncomingValues());
            wide_[mask] = joined;
            for (const Use& incoming : phi->incoming_values())
                joined->addIncoming(wide(incoming), phi->getIncomingBlock(incoming));
            return joined;
        }
        builder.SetInsertPoint(instruction->getNextNode());
        Value* result = isLogic(*instruction) ? wideLogic(builder, *instruction) : builder.CreateSExt(mask, type);
        return wide_[mask] = result;
    }

    Value* wideLogic(IRBuilder<>& builder, Instruction& logic) {
        const auto operand = [&](unsigned index) { return wide(logic.getOperand(index)); };
        if (const auto* binary = dyn_cast<BinaryOperator>(&logic))
            return builder.CreateBinOp(binary->getOpcode(), operand(0), operand(1));
        if (isa<FreezeInst>(logic))
            return builder.CreateFreeze(operand(0));
        Value* chosen = builder.CreateAnd(operand(0), builder.CreateFreeze(operand(1)));
        if (match(&logic, m_LogicalAnd()))
            return chosen;
        if (match(&logic, m_LogicalOr()))
            return builder.CreateOr(operand(0), builder.CreateFreeze(operand(2)));
        return builder.CreateOr(chosen,
                                builder.CreateAnd(builder.CreateNot(operand(0)), builder.CreateFreeze(operand(2))));
    }

    DenseMap<const Value*, Value*> wide_;
    DenseMap<const Value*, bool> afar_;
};

} // namespace

void relaxGroupAtomics(Function& entry) {
    for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
        if (!instruction.isAtomic() || !staysWithinGroup(instruction))
            continue;
        if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
            lowerAtomicRMWInst(update);
        else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
            lowerAtomicCmpXchgInst(swap);
        else
            setAtomicSyncScopeID(&instruction, SyncScope::SingleThread);
    }
}

void keepMasksWide(Function& entry) {
    MaskWidener().run(entry);
}

} // namespace weft::cpu
