#include "compiler/program/written_pointers.hpp"

#include "compiler/program/reach.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

using namespace llvm;

bool builtinOnlyReads(const Function& builtin, unsigned argument) {
    const StringRef name = sourceName(builtin);
    if (name.starts_with("async_work_group_"))
        return argument == 1;
    return name.starts_with("vload") || name.starts_with("intel_sub_group_block_read") || name == "prefetch" ||
           name == "printf" || builtin.hasParamAttribute(argument, Attribute::ReadOnly);
}

bool derivesPointer(const Value& value) {
    return isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(value);
}

class Analysis {
public:
    DenseSet<const Value*> run(const Module& module) {
        for (const Function& function : module)
            for (const Instruction& instruction : instructions(function))
                for (const Use& use : instruction.operands())
                    if (use->getType()->isPointerTy() && writesOrLoses(use))
                        mark(use.get());
        while (!pending_.empty())
            markSources(*pending_.pop_back_val());
        return std::move(written_);
    }

private:
    /// A private variable whose address goes nowhere.
    bool isPlainVariable(const Value* address) {
        const auto* slot = dyn_cast<AllocaInst>(address);
        if (slot == nullptr)
            return false;
        const auto [entry, isNew] = plain_.try_emplace(slot);
        if (isNew)
            entry->second = isAllocaPromotable(slot);
        return entry->second;
    }

    bool writesOrLoses(const Use& use) {
        const User& user = *use.getUser();
        if (derivesPointer(user) || isa<LoadInst, ICmpInst, LifetimeIntrinsic>(user))
            return false;
        if (const auto* store = dyn_cast<StoreInst>(&user))
            return !isPlainVariable(store->getPointerOperand());
        const auto* call = dyn_cast<CallInst>(&user);
        const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee == nullptr)
            return true;
        return call->isArgOperand(&use) && callee->isDeclaration() && !builtinOnlyReads(*callee, use.getOperandNo());
    }

    void mark(const Value* value) {
        if (value->getType()->isPointerTy() && written_.insert(value).second)
            pending_.push_back(value);
    }

    void markSources(const Value& value) {
        if (derivesPointer(value)) {
            for (const Value* operand : cast<Instruction>(value).operands())
                mark(operand);
        } else if (const auto* load = dyn_cast<LoadInst>(&value); load && isPlainVariable(load->getPointerOperand())) {
            mark(load->getPointerOperand());
        } else if (isPlainVariable(&value)) {
            for (const User* user : value.users())
                if (const auto* store = dyn_cast<StoreInst>(user))
                    mark(store->getValueOperand());
        } else if (const auto* parameter = dyn_cast<Argument>(&value)) {
            for (const User* user : parameter->getParent()->users())
                if (const auto* call = dyn_cast<CallInst>(user);
                    call && call->getCalledFunction() == parameter->getParent())
                    mark(call->getArgOperand(parameter->getArgNo()));
        }
    }

    DenseSet<const Value*> written_;
    DenseMap<const AllocaInst*, bool> plain_;
    SmallVector<const Value*> pending_;
};

} // namespace

DenseSet<const Value*> writtenPointers(const Module& module) {
    return Analysis().run(module);
}

} // namespace weft::compiler
