#include "compiler/tile/crossing.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/regions.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// The most instructions that recomputing one value may take.
constexpr unsigned recomputeBudget = 40;
constexpr StringLiteral placeTag = "weft.place";

/// Memory that keeps one value at a time while the group waits.
struct Place {
    Type* type;
    bool shared;
    /// The cuts at which it is taken.
    SmallBitVector taken;
    /// For a shared place, its offset; otherwise this work-item's address.
    std::uint64_t offset = 0;
    Instruction* address = nullptr;
    MDNode* tag = nullptr;
};

Type* withBytesForFlags(Type* type) {
    return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
}

class Carrier {
public:
    Carrier(ArrayRef<Cut> cuts, const Shapes& group, PrivateLayout& layout)
        : cuts_(cuts), group_(group), layout_(layout), function_(group.tree().function()) {
        for (const auto [index, cut] : enumerate(cuts))
            cutAt_[cut.resume] = index;
    }

    std::uint64_t run() {
        for (Instruction& instruction : instructions(function_)) {
            for (const unsigned cut : cutsCrossedBy(instruction))
                need(instruction, cut);
            if (auto* phi = dyn_cast<PHINode>(&instruction))
                for (Value* incoming : phi->incoming_values())
                    if (isa<Instruction>(incoming))
                        webs_.unionSets(phi, incoming);
        }
        for (const auto& [value, crossed] : needed_)
            if (!isRecomputed(*value))
                assignPlace(*value, crossed);

        SmallVector<DenseMap<Value*, Value*>> resumed(cuts_.size());
        for (const auto [index, cut] : enumerate(cuts_)) {
            cut.stop->getTerminator()->eraseFromParent();
            IRBuilder<> saver(ReturnInst::Create(function_.getContext(), cut.stop));
            IRBuilder<> restorer(cut.resume, cut.resume->begin());
            for (const auto& [value, crossed] : needed_) {
                if (!crossed[index])
                    continue;
                restore(restorer, value, resumed[index]);
                if (placeOf_.contains(value))
                    save(saver, *value);
            }
        }
        for (const auto& [value, crossed] : needed_) {
            SSAUpdater updater;
            updater.Initialize(value->getType(), value->getName());
            updater.AddAvailableValue(value->getParent(), value);
            for (const unsigned cut : crossed.set_bits())
                updater.AddAvailableValue(cuts_[cut].resume, resumed[cut].at(value));
            for (Use* use : to_vector(make_pointer_range(value->uses())))
                updater.RewriteUseAfterInsertions(*use);
        }
        return sharedBytes_;
    }

private:
    SmallVector<unsigned> cutsCrossedBy(const Instruction& value) const {
        SmallSetVector<const BasicBlock*, 16> liveAtStart;
        const auto reach = [&](const BasicBlock* block) {
            if (block != value.getParent())
                liveAtStart.insert(block);
        };
        for (const Use& use : value.uses()) {
            const auto* phi = dyn_cast<PHINode>(use.getUser());
            reach(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
        }
        SmallVector<unsigned> crossed;
        for (std::size_t next = 0; next < liveAtStart.size();) {
            const BasicBlock* block = liveAtStart[next++];
            if (const auto cut = cutAt_.find(block); cut != cutAt_.end())
                crossed.push_back(cut->second);
            for_each(predecessors(block), reach);
        }
        return crossed;
    }

    /// The instructions that it takes to recompute `value` from parameters and shared values. Never a load from
    /// memory that can change: after the barrier it would see later writes.
    unsigned recomputeCost(const Instruction& value) {
        if (const auto known = costs_.find(&value); known != costs_.end())
            return known->second;
        unsigned cost = isMovable(value) ? 1 : recomputeBudget + 1;
        for (const Value* operand : value.operands()) {
            const auto* source = dyn_cast<Instruction>(operand);
            if (source && cost <= recomputeBudget && (isRecomputed(*source) || !group_.of(source).uniform()))
                cost += recomputeCost(*source);
        }
        return costs_[&value] = std::min(cost, recomputeBudget + 1);
    }

    bool isRecomputed(const Instruction& value) { return recomputeCost(value) <= recomputeBudget; }

    void need(Instruction& value, unsigned cut) {
        SmallBitVector& crossed = needed_[&value];
        crossed.resize(cuts_.size());
        if (crossed[cut])
            return;
        crossed.set(cut);
        if (isRecomputed(value))
            for (Value* operand : value.operands())
                if (auto* source = dyn_cast<Instruction>(operand))
                    need(*source, cut);
    }

    /// Values that flow into each other through phis take turns in one place, which spares copying between places.
    void assignPlace(Instruction& value, const SmallBitVector& crossed) {
        const bool shared = group_.of(&value).uniform();
        SmallVector<Place*>& related = placesOfWeb_[webs_.getOrInsertLeaderValue(&value)];
        auto* free =
            find_if(related, [&](const Place* p) { return p->shared == shared && !p->taken.anyCommon(crossed); });
        Place* place = free == related.end() ? related.emplace_back(&newPlace(value.getType(), shared)) : *free;
        place->taken |= crossed;
        placeOf_[&value] = place;
    }

    Place& newPlace(Type* type, bool shared) {
        Place& place = places_.emplace_back(withBytesForFlags(type), shared, SmallBitVector(cuts_.size()));
        place.tag = MDNode::getDistinct(type->getContext(), {});
        const std::uint64_t bytes = function_.getDataLayout().getTypeAllocSize(place.type);
        const Align align = function_.getDataLayout().getABITypeAlign(place.type);
        if (shared) {
            place.offset = alignTo(sharedBytes_, align);
            sharedBytes_ = place.offset + bytes;
        } else {
            place.address = cast<Instruction>(layout_.reserve(bytes, bytes, align));
        }
        return place;
    }

    Value* addressOf(IRBuilder<>& builder, const Place& place, RegionParameter shared) {
        return place.shared ? builder.CreateInBoundsPtrAdd(function_.getArg(shared), builder.getInt64(place.offset))
                            : copyComputation(builder, place.address);
    }

    void save(IRBuilder<>& builder, Instruction& value) {
        const Place& place = *placeOf_.at(&value);
        StoreInst* store = builder.CreateStore(builder.CreateZExtOrBitCast(&value, place.type),
                                               addressOf(builder, place, SharedAfter));
        store->setMetadata(placeTag, place.tag);
        markPrivate(*store);
    }

    Value* restore(IRBuilder<>& builder, Value* value, DenseMap<Value*, Value*>& resumed) {
        auto* instruction = dyn_cast<Instruction>(value);
        if (!instruction || resumed.contains(value))
            return instruction ? resumed.at(value) : value;
        Value* restored = nullptr;
        if (const Place* place = placeOf_.lookup(instruction)) {
            LoadInst* load = builder.CreateLoad(place->type, addressOf(builder, *place, SharedBefore));
            load->setMetadata(placeTag, place->tag);
            markPrivate(*load);
            if (place->shared)
                load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
            restored = builder.CreateTruncOrBitCast(load, value->getType(), value->getName());
        } else {
            Instruction* copy = instruction->clone();
            for (Use& operand : copy->operands())
                operand.set(restore(builder, operand, resumed));
            restored = builder.Insert(copy, value->getName());
        }
        return resumed[value] = restored;
    }

    ArrayRef<Cut> cuts_;
    const Shapes& group_;
    PrivateLayout& layout_;
    Function& function_;
    DenseMap<const BasicBlock*, unsigned> cutAt_;
    DenseMap<const Instruction*, unsigned> costs_;
    /// The cuts after which each value is needed.
    MapVector<Instruction*, SmallBitVector> needed_;
    EquivalenceClasses<Value*> webs_;
    std::deque<Place> places_;
    DenseMap<Value*, SmallVector<Place*>> placesOfWeb_;
    DenseMap<const Instruction*, Place*> placeOf_;
    std::uint64_t sharedBytes_ = sizeof(std::uint32_t);
};

/// The step by which `next` follows from `phi` in every work-item alike, in bytes for a pointer.
Value* sharedStep(PHINode& phi, Instruction& next, const Shapes& group) {
    const bool adds = next.getOpcode() == Instruction::Add && is_contained(next.operands(), &phi);
    const bool advances = isa<GetElementPtrInst>(next) && next.getOperand(0) == &phi && next.getNumOperands() == 2;
    Value* step = adds || advances ? next.getOperand(next.getOperand(0) == &phi ? 1 : 0) : nullptr;
    return step && step->getType()->isIntegerTy() && group.of(step).uniform() ? step : nullptr;
}

} // namespace

bool shareInductions(const Shapes& group) {
    bool found = false;
    for (const Loop* loop : group.tree().loops().getLoopsInPreorder()) {
        for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
            auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
            Value* step = next && !group.of(&phi).uniform() ? sharedStep(phi, *next, group) : nullptr;
            const bool waitsInLoop = step && any_of(loop->blocks(), [](const BasicBlock* block) {
                                         return any_of(*block, [](const Instruction& instruction) {
                                             return primitiveOf(instruction) == Primitive::Barrier;
                                         });
                                     });
            if (!waitsInLoop)
                continue;

            Value* start = phi.getIncomingValueForBlock(loop->getLoopPreheader());
            IRBuilder<> builder(&phi);
            PHINode* distance = builder.CreatePHI(step->getType(), 2, phi.getName() + ".distance");
            const auto at = [&](Value* steps) {
                const auto* address = dyn_cast<GetElementPtrInst>(next);
                return address ? builder.CreateGEP(address->getSourceElementType(), start, steps, "",
                                                   address->getNoWrapFlags())
                               : builder.CreateAdd(start, steps);
            };
            builder.SetInsertPoint(next);
            Value* further = builder.CreateAdd(distance, step);
            distance->addIncoming(Constant::getNullValue(step->getType()), loop->getLoopPreheader());
            distance->addIncoming(further, loop->getLoopLatch());
            next->replaceAllUsesWith(at(further));
            builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
            phi.replaceAllUsesWith(at(distance));
            phi.eraseFromParent();
            next->eraseFromParent();
            found = true;
        }
    }
    return found;
}

std::uint64_t carryAcross(ArrayRef<Cut> cuts, const Shapes& group, PrivateLayout& layout) {
    return Carrier(cuts, group, layout).run();
}

void dropIdleCarries(Function& region) {
    for (Instruction& store : make_early_inc_range(instructions(region))) {
        if (!isa<StoreInst>(store) || !store.hasMetadata(placeTag))
            continue;
        const Value* value = store.getOperand(0);
        if (isa<ZExtInst>(value) && isa<TruncInst>(cast<User>(value)->getOperand(0)) &&
            cast<User>(value)->getOperand(0)->getType()->isIntOrIntVectorTy(1))
            value = cast<User>(cast<User>(value)->getOperand(0))->getOperand(0);
        if (const auto* load = dyn_cast<LoadInst>(value);
            load && load->getMetadata(placeTag) == store.getMetadata(placeTag))
            store.eraseFromParent();
    }
}

} // namespace weft::compiler
