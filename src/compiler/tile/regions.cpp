#include "compiler/tile/regions.hpp"

#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/crossing.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::compiler {
using namespace llvm;
namespace {

Function& addRegionParameters(Function& body) {
    SmallVector<Type*> parameters(body.getFunctionType()->params());
    parameters.resize(RegionParameters, PointerType::get(body.getContext(), PrivateSpace));
    Function& extended = *Function::Create(FunctionType::get(body.getReturnType(), parameters, false),
                                           GlobalValue::InternalLinkage, "region", body.getParent());
    extended.setAttributes(body.getAttributes());
    extended.splice(extended.end(), &body);
    for (Argument& argument : body.args()) {
        extended.getArg(argument.getArgNo())->takeName(&argument);
        argument.replaceAllUsesWith(extended.getArg(argument.getArgNo()));
    }
    body.eraseFromParent();
    extended.getArg(PrivateMemory)->setName("private");
    extended.getArg(SharedBefore)->setName("before");
    extended.getArg(SharedAfter)->setName("after");
    for (const unsigned parameter : {PrivateMemory, SharedBefore, SharedAfter})
        extended.addParamAttr(parameter, Attribute::getWithAlignment(extended.getContext(), Align(128)));
    return extended;
}

/// A work-item's slot and the number of slots, where each work-item of the group has its own.
std::pair<Value*, Value*> emitGroupSlots(IRBuilder<>& builder, Function& body, Layout layout) {
    Value* slot = builder.getInt32(0);
    Value* items = builder.getInt32(1);
    for (unsigned d = 0; d < 3; ++d) {
        if (d == 0 || layout != Layout::Flat)
            slot = builder.CreateNSWAdd(
                builder.CreateNSWMul(builder.CreateTrunc(body.getArg(IdX + d), items->getType()), items), slot);
        items = builder.CreateNSWMul(items, loadLocalSize(builder, body.getArg(LaunchBlock), d));
    }
    // As groupSlots() does.
    return {slot, builder.CreateAnd(builder.CreateNSWAdd(items, builder.getInt32(31)), ~15U)};
}

void resolveSpaceTests(Function& body, Value* privateBytes) {
    const auto resolve = [&](Primitive test, Argument* memory, auto bytes) {
        replaceCalls(*body.getParent(), test, [&](IRBuilder<>& builder, CallInst& call) {
            Type* address = builder.getInt64Ty();
            Value* offset = builder.CreateSub(builder.CreatePtrToInt(call.getArgOperand(0), address),
                                              builder.CreatePtrToInt(memory, address));
            // Padding follows both, so a pointer just past the end belongs too.
            return builder.CreateICmpULE(offset, builder.CreateZExt(bytes(builder), address));
        });
    };
    resolve(Primitive::IsPrivate, body.getArg(PrivateMemory), [&](auto&) { return privateBytes; });
    resolve(Primitive::IsLocal, body.getArg(LocalMemory), [&](IRBuilder<>& builder) {
        return loadLaunchField(builder, body.getArg(LaunchBlock), builder.getInt32Ty(),
                               offsetof(WeftLaunch, local_bytes));
    });
}

SmallVector<Instruction*> barriersOf(Function& body) {
    SmallVector<Instruction*> barriers;
    for (Instruction& instruction : instructions(body))
        if (primitiveOf(instruction) == Primitive::Barrier)
            barriers.push_back(&instruction);
    return barriers;
}

/// Whether some work-items might miss a barrier that others reach.
bool mayDisagree(ArrayRef<Cut> cuts, const Shapes& group) {
    const ControlTree& tree = group.tree();
    return any_of(cuts, [&](const Cut& cut) {
        for (const ControlTree::Node* node = &tree.nodeOf(cut.stop); node;) {
            if (!node->certain && group.divergence(*node))
                return true;
            const Loop* level = tree.levelOf(*node);
            if (!node->parent && level && group.divergence(*level))
                return true;
            node = node->parent ? node->parent : level ? &tree.entryOf(level->getHeader()) : nullptr;
        }
        return false;
    });
}

/// The specification forbids returning before a barrier that others reach, but it works on GPUs and programs do it.
/// So each work-item notes whether it has returned, and sits out the later regions if so.
void retireReturningItems(Function& body, PrivateLayout& layout, Instruction* start) {
    IRBuilder<> builder(start);
    Value* running = layout.reserve(4, 4, Align(4));
    const auto set = [&](unsigned value) { markPrivate(*builder.CreateStore(builder.getInt32(value), running)); };
    set(1);
    for (BasicBlock& block : body) {
        if (isa<ReturnInst>(block.getTerminator())) {
            builder.SetInsertPoint(block.getTerminator());
            set(0);
        }
    }
    for (Instruction* barrier : barriersOf(body)) {
        Instruction* next = barrier->getNextNode();
        builder.SetInsertPoint(next);
        LoadInst* flag = builder.CreateLoad(builder.getInt32Ty(), running);
        markPrivate(*flag);
        Instruction* stop = SplitBlockAndInsertIfThen(builder.CreateIsNull(flag), next->getIterator(), true);
        ReplaceInstWithInst(stop, ReturnInst::Create(body.getContext()));
    }
}

Function& cloneFrom(Function& body, BasicBlock& start) {
    Function& region = *Function::Create(body.getFunctionType(), body.getLinkage(), "region", body.getParent());
    region.setAttributes(body.getAttributes());
    ValueToValueMapTy map;
    for (auto [original, own] : zip_equal(body.args(), region.args())) {
        own.setName(original.getName());
        map[&original] = &own;
    }
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : depth_first(&start))
        map[block] = copies.emplace_back(CloneBasicBlock(block, map, "", &region));
    for (BasicBlock* copy : copies)
        for (PHINode& phi : copy->phis())
            phi.removeIncomingValueIf([&](unsigned index) { return map.count(phi.getIncomingBlock(index)) == 0; },
                                      false);
    remapInstructionsInBlocks(copies, map);
    return region;
}

} // namespace

Regions splitIntoRegions(Function& original, const Facts& facts, Layout layout) {
    Function& body = addRegionParameters(original);
    const bool hasBarriers = !barriersOf(body).empty();

    // A block of its own, which no later step splits, holds what places private data.
    BasicBlock& first = body.getEntryBlock();
    Instruction* start = BranchInst::Create(&first, BasicBlock::Create(body.getContext(), "slots", &body, &first));
    IRBuilder<> builder(start);
    const auto [slot, slots] =
        hasBarriers ? emitGroupSlots(builder, body, layout)
                    : std::pair(callPrimitive(builder, Primitive::Slot), callPrimitive(builder, Primitive::Slots));
    PrivateLayout memory(body.getArg(PrivateMemory), slot, slots, start);
    memory.adoptArrays(body);
    resolveSpaceTests(body, builder.CreateMul(slots, builder.getInt32(memory.slotBytes())));
    if (!hasBarriers) {
        runPasses(body, memory.slotBytes() > 0 ? "early-cse,combine,simplifycfg" : "dce,simplifycfg");
        return {.list = {{.function = &body, .successors = {0}}}, .slotBytes = memory.slotBytes()};
    }

    SmallVector<Cut> cuts;
    for (Instruction* barrier : barriersOf(body))
        barrier->getParent()->splitBasicBlock(barrier, "resume");
    const auto findCuts = [&] {
        cuts.clear();
        for (Instruction* barrier : barriersOf(body))
            cuts.push_back({.stop = barrier->getParent()->getSinglePredecessor(), .resume = barrier->getParent()});
    };
    normalizeControl(body);
    findCuts();
    bool disagree = false;
    {
        const ControlTree tree(body);
        const Shapes group = Shapes::ofGroup(tree);
        disagree = mayDisagree(cuts, group);
        shareInductions(group);
    }
    const ControlTree tree(body);
    const Shapes group = Shapes::ofGroup(tree);
    if (disagree)
        retireReturningItems(body, memory, start);
    findCuts();

    Regions regions;
    regions.sharedBytes = carryAcross(cuts, group, memory);
    regions.slotBytes = memory.slotBytes();
    body.addDereferenceableParamAttr(SharedBefore, regions.sharedBytes);
    DenseMap<const BasicBlock*, unsigned> following;
    SmallVector<BasicBlock*> starts = {&body.getEntryBlock()};
    for (const Cut& cut : cuts) {
        builder.SetInsertPoint(cut.stop->getTerminator());
        markPrivate(*builder.CreateStore(builder.getInt32(starts.size()), body.getArg(SharedAfter)));
        following[cut.stop] = starts.size();
        starts.push_back(cut.resume);
    }
    for (Instruction* barrier : barriersOf(body))
        barrier->eraseFromParent();
    bindFacts(body, facts);

    for (BasicBlock* begin : starts) {
        Region& region = regions.list.emplace_back(&cloneFrom(body, *begin));
        for (const BasicBlock* block : depth_first(begin))
            if (succ_empty(block) && !is_contained(region.successors, following.lookup(block)))
                region.successors.push_back(following.lookup(block));
        runPasses(*region.function, "simplifycfg,instsimplify");
        dropIdleCarries(*region.function);
        runPasses(*region.function, "early-cse,combine,simplifycfg");
    }
    body.eraseFromParent();
    return regions;
}

} // namespace weft::compiler
