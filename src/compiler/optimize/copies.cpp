// Private variables that are set once and then only read need no memory of their own.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// What uses a variable, each after its operands; nothing if any but `fill` may change it or let its address out.
std::optional<SetVector<Instruction*>> readersOf(AllocaInst& variable, const MemCpyInst& fill) {
    SetVector<Instruction*> found;
    found.insert(&variable);
    for (std::size_t next = 0; next < found.size();) {
        Instruction* pointer = found[next++];
        if (!isa<AllocaInst, GetElementPtrInst>(pointer))
            continue;
        for (const Use& use : pointer->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            const bool copiesFrom = isa<MemCpyInst>(user) && use.getOperandNo() == 1;
            if (copiesFrom || isa<GetElementPtrInst, LoadInst, LifetimeIntrinsic>(user))
                found.insert(user);
            else if (user != &fill)
                return std::nullopt;
        }
    }
    found.remove(&variable);
    return found;
}

/// Returns the copies that were made of the variable, and are now made of the original.
SmallVector<MemCpyInst*> forward(MemCpyInst& fill, const DominatorTree& dominators) {
    auto* variable = dyn_cast<AllocaInst>(fill.getRawDest());
    const auto* length = dyn_cast<ConstantInt>(fill.getLength());
    if (!variable || !length || variable->getAllocationSize(fill.getDataLayout()) != length->getZExtValue())
        return {};
    const auto readers = readersOf(*variable, fill);
    if (!readers || !all_of(*readers, [&](const Instruction* reader) {
            return isa<LifetimeIntrinsic>(reader) || dominators.dominates(&fill, reader);
        }))
        return {};

    const Align align = fill.getSourceAlign().valueOrOne();
    DenseMap<const Value*, Value*> original = {{variable, fill.getRawSource()}};
    SmallVector<MemCpyInst*> onward;
    for (Instruction* reader : *readers) {
        IRBuilder<> builder(reader);
        if (auto* step = dyn_cast<GetElementPtrInst>(reader)) {
            original[step] = builder.CreateGEP(step->getSourceElementType(), original.at(step->getPointerOperand()),
                                               to_vector_of<Value*>(step->indices()), "", step->getNoWrapFlags());
        } else if (auto* load = dyn_cast<LoadInst>(reader)) {
            load->replaceAllUsesWith(builder.CreateAlignedLoad(load->getType(), original.at(load->getPointerOperand()),
                                                               std::min(align, load->getAlign())));
        } else if (auto* copy = dyn_cast<MemCpyInst>(reader)) {
            onward.push_back(cast<MemCpyInst>(
                builder.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), original.at(copy->getRawSource()),
                                     std::min(align, copy->getSourceAlign().valueOrOne()), copy->getLength())));
        }
    }
    fill.eraseFromParent();
    for (Instruction* reader : reverse(*readers))
        reader->eraseFromParent();
    variable->eraseFromParent();
    return onward;
}

} // namespace

bool relaxVolatileConstants(Function& kernel) {
    bool found = false;
    for (Instruction& variable : kernel.getEntryBlock()) {
        const auto stores = [&](const User* user) { return isa<StoreInst>(user) && user->getOperand(0) != &variable; };
        if (!isa<AllocaInst>(variable) || count_if(variable.users(), stores) != 1 ||
            !all_of(variable.users(),
                    [&](const User* user) { return stores(user) || isa<LoadInst, LifetimeIntrinsic>(user); }))
            continue;
        for (User* user : variable.users()) {
            found |= cast<Instruction>(user)->isVolatile();
            if (auto* load = dyn_cast<LoadInst>(user))
                load->setVolatile(false);
            else if (auto* store = dyn_cast<StoreInst>(user))
                store->setVolatile(false);
        }
    }
    return found;
}

// A struct that is passed by value is copied at every call, and by every work-item.
void forwardConstantCopies(Function& kernel) {
    SmallVector<MemCpyInst*> pending;
    for (Instruction& instruction : instructions(kernel))
        if (auto* copy = dyn_cast<MemCpyInst>(&instruction); copy && copy->getSourceAddressSpace() == ConstantSpace)
            pending.push_back(copy);
    if (pending.empty())
        return;
    const DominatorTree dominators(kernel);
    while (!pending.empty())
        append_range(pending, forward(*pending.pop_back_val(), dominators));
}

} // namespace weft::compiler
