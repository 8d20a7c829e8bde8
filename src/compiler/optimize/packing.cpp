// Programs often load a floatN and then spell out the same arithmetic for each component. In a tile, taking the
// components apart costs a transposition in every round of a loop, which whole vectors avoid.
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace weft::compiler {
using namespace llvm;
namespace {

/// One scalar for each component.
using Pack = SmallVector<Value*, 4>;

bool isElementwise(const Value* value) {
    const auto* call = dyn_cast<IntrinsicInst>(value);
    const auto sameType = [&](const Value* operand) { return operand->getType() == value->getType(); };
    if (call)
        return isTriviallyVectorizable(call->getIntrinsicID()) && all_of(call->args(), sameType);
    return isa<UnaryOperator, PHINode>(value) ||
           (isa<BinaryOperator>(value) && !cast<Instruction>(value)->isIntDivRem());
}

bool areAlike(const Value* a, const Value* b) {
    if (!isElementwise(a) || !isElementwise(b))
        return false;
    const auto& first = cast<Instruction>(*a);
    const auto& second = cast<Instruction>(*b);
    return first.getParent() == second.getParent() && first.isSameOperationAs(&second) &&
           (!isa<CallInst>(a) || cast<CallInst>(a)->getCalledFunction() == cast<CallInst>(b)->getCalledFunction());
}

/// The components of a vector, if each is taken out of it.
Pack componentsTakenFrom(Instruction& vector) {
    Pack pack(cast<FixedVectorType>(vector.getType())->getNumElements());
    for (User* user : vector.users()) {
        const auto* index = isa<ExtractElementInst>(user) ? dyn_cast<ConstantInt>(user->getOperand(1)) : nullptr;
        if (index && index->getValue().ult(pack.size()))
            pack[index->getZExtValue()] = user;
    }
    return is_contained(pack, nullptr) ? Pack() : pack;
}

/// Packs within one loop.
class Packer {
public:
    explicit Packer(const Loop& loop) : loop_(loop) {}

    void growFrom(Instruction& load) {
        const Pack seed = componentsTakenFrom(load);
        if (seed.size() < 2)
            return;
        for (SmallVector<Pack> pending = {seed}; !pending.empty();) {
            const Pack pack = pending.pop_back_val();
            for (const Use* use : to_vector(make_pointer_range(pack.front()->uses()))) {
                const Pack users = usersLike(*use, pack);
                if (users.empty())
                    continue;
                visited_.insert_range(users);
                vectorOf(users, nullptr);
                pending.push_back(users);
            }
        }
    }

    /// Has the code after the loop read the vectors, which leaves the scalars unused. Returns whether any did.
    bool handOver() {
        bool any = false;
        for (const auto& [scalar, place] : places_) {
            for (User* user : to_vector(scalar->users())) {
                auto* result = dyn_cast<PHINode>(user);
                if (!result || loop_.contains(result) || result->getNumIncomingValues() != 1)
                    continue;
                IRBuilder<> builder(result);
                PHINode* whole = builder.CreatePHI(place.first->getType(), 1);
                whole->addIncoming(place.first, result->getIncomingBlock(0));
                builder.SetInsertPoint(result->getParent()->getFirstInsertionPt());
                result->replaceAllUsesWith(builder.CreateExtractElement(whole, place.second));
                any = true;
            }
        }
        return any;
    }

private:
    /// For each member, a user like that of the first, with as many of its operands in common as can be found.
    [[nodiscard]] Pack usersLike(const Use& model, const Pack& pack) const {
        const User* first = model.getUser();
        const auto likeness = [&](const Use& use) -> int {
            const User* user = use.getUser();
            if (use.getOperandNo() != model.getOperandNo() || !areAlike(first, user) || visited_.contains(user))
                return -1;
            return count_if(zip_equal(first->operands(), user->operands()),
                            [](const auto& pair) { return std::get<0>(pair).get() == std::get<1>(pair).get(); });
        };
        Pack users;
        for (Value* member : pack) {
            const auto best = std::max_element(member->use_begin(), member->use_end(),
                                               [&](const Use& a, const Use& b) { return likeness(a) < likeness(b); });
            if (best == member->use_end() || likeness(*best) < 0)
                return {};
            users.push_back(member == pack.front() ? model.getUser() : best->getUser());
        }
        return isPackable(users) && !visited_.contains(first) ? users : Pack();
    }

    [[nodiscard]] bool isPackable(const Pack& pack) const {
        return !all_equal(pack) && all_of(pack, [&](const Value* member) { return areAlike(pack.front(), member); }) &&
               loop_.contains(cast<Instruction>(pack.front()));
    }

    /// A vector that holds the pack. If it has to be put together from scalars, that is done before `user`.
    Value* vectorOf(const Pack& pack, Instruction* user) {
        if (const auto known = vectors_.find(pack); known != vectors_.end())
            return known->second;
        if (auto* taken = dyn_cast<ExtractElementInst>(pack.front()))
            if (auto* whole = dyn_cast<Instruction>(taken->getVectorOperand());
                whole && componentsTakenFrom(*whole) == pack)
                return whole;
        if (!isPackable(pack) || vectors_.size() > packLimit)
            return user ? assemble(pack, user) : nullptr;

        auto* last = cast<Instruction>(*max_element(pack, [](const Value* a, const Value* b) {
            return cast<Instruction>(a)->comesBefore(cast<Instruction>(b));
        }));
        Instruction* vector = last->clone();
        vector->mutateType(FixedVectorType::get(last->getType(), pack.size()));
        vector->insertAfter(last);
        vectors_[pack] = vector;
        for (const auto [index, member] : enumerate(pack)) {
            vector->andIRFlags(member);
            places_.insert({member, {vector, index}});
        }
        auto* call = dyn_cast<CallInst>(vector);
        if (call)
            call->setCalledFunction(
                Intrinsic::getOrInsertDeclaration(call->getModule(), call->getIntrinsicID(), vector->getType()));
        for (Use& use : call ? call->args() : vector->operands()) {
            const auto* phi = dyn_cast<PHINode>(vector);
            BasicBlock* from = phi ? phi->getIncomingBlock(use) : nullptr;
            const auto operandOf = [&](const Value* member) {
                return phi ? cast<PHINode>(member)->getIncomingValueForBlock(from)
                           : cast<User>(member)->getOperand(use.getOperandNo());
            };
            use.set(vectorOf(Pack(map_range(pack, operandOf)), phi ? from->getTerminator() : vector));
        }
        return vector;
    }

    static Value* assemble(const Pack& pack, Instruction* user) {
        IRBuilder<> builder(user);
        if (all_equal(pack))
            return builder.CreateVectorSplat(pack.size(), pack.front());
        Value* vector = PoisonValue::get(FixedVectorType::get(pack.front()->getType(), pack.size()));
        for (const auto [index, member] : enumerate(pack))
            vector = builder.CreateInsertElement(vector, member, index);
        return vector;
    }

    static constexpr std::size_t packLimit = 2'000;

    const Loop& loop_;
    std::map<Pack, Value*> vectors_;
    /// For a scalar, the vector that holds it, and where.
    MapVector<Value*, std::pair<Value*, unsigned>> places_;
    DenseSet<const Value*> visited_;
};

} // namespace

bool packComponents(Function& body) {
    const DominatorTree dominators(body);
    const LoopInfo loops(dominators);
    bool changed = false;
    for (const Loop* loop : loops.getLoopsInPreorder()) {
        if (!loop->isInnermost())
            continue;
        SmallVector<Instruction*> loads;
        for (BasicBlock* block : loop->blocks())
            for (Instruction& load : *block)
                if (isa<LoadInst>(load) && load.getType()->isVectorTy())
                    loads.push_back(&load);
        // Where a long vector meets a short one, the long one's components are the ones to keep together.
        sort(loads, [&](const Instruction* a, const Instruction* b) {
            return a->getType()->getPrimitiveSizeInBits() > b->getType()->getPrimitiveSizeInBits();
        });
        Packer packer(*loop);
        for (Instruction* load : loads)
            packer.growFrom(*load);
        changed |= packer.handOver();
    }
    runPasses(body, "adce,early-cse,combine");
    return changed;
}

} // namespace weft::compiler
