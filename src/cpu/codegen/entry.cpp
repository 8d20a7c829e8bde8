#include "cpu/codegen/entry.hpp"

#include "compiler/optimize/primitives.hpp"
#include "cpu/codegen/loop_builder.hpp"
#include "cpu/codegen/tile_loops.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

/// More regions than this, or longer ones, stay functions of their own: LLVM's time grows with the square of a
/// function's loops.
constexpr std::size_t inlinedRegions = 6;
constexpr std::size_t inlinedInstructions = 9'000;

/// In the order of Entry's parameters.
enum EntryParameter : std::uint8_t { Block, Local, Private, Table, LaneBegin, LaneEnd, RowBegin, RowEnd, Depth };

Function& declareEntry(Function& region) {
    SmallVector<Type*> parameters(region.getFunctionType()->params().slice(LaunchBlock, 3));
    parameters.push_back(parameters.back());
    parameters.resize(Depth + 1, Type::getInt64Ty(region.getContext()));
    Function& entry = *Function::Create(FunctionType::get(region.getReturnType(), parameters, false),
                                        GlobalValue::ExternalLinkage, entryName, region.getParent());
    entry.setDoesNotThrow();
    for (const unsigned index : {Block, Local, Private})
        entry.addParamAttrs(index,
                            AttrBuilder(entry.getContext(), region.getAttributes().getParamAttrs(LaunchBlock + index)));
    return entry;
}

void runGroup(LoopBuilder& builder, const Regions& regions, ArrayRef<Function*> loops, ArrayRef<Value*> arguments) {
    BasicBlock* done = builder.newBlock("group.end");
    SmallVector<BasicBlock*> starts = {done};
    while (starts.size() < regions.list.size())
        starts.push_back(builder.newBlock("region"));
    Value* next = arguments[SharedAfter];
    for (const auto [index, region] : enumerate(regions.list)) {
        if (index > 0) {
            builder.SetInsertPoint(starts[index]);
            builder.CreateMemCpy(arguments[SharedBefore], Align(128), arguments[SharedAfter], Align(128),
                                 regions.sharedBytes);
        }
        if (region.successors.size() <= 1) {
            builder.CreateCall(loops[index], arguments);
            builder.CreateBr(region.successors.empty() ? done : starts[region.successors.front()]);
            continue;
        }
        builder.CreateStore(builder.getInt32(0), next);
        builder.CreateCall(loops[index], arguments);
        SwitchInst* choice = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), next), done);
        for (const unsigned successor : region.successors)
            choice->addCase(builder.getInt32(successor), starts[successor]);
    }
    builder.SetInsertPoint(done);
}

} // namespace

void buildEntry(const Regions& regions, ArrayRef<Function*> loops, const Schedule& schedule) {
    Function& entry = declareEntry(*loops.front());
    LoopBuilder builder(entry);
    Type* idType = loops.front()->getArg(IdX)->getType();
    SmallVector<Value*> arguments(LoopsParameters, ConstantInt::get(idType, 0));
    arguments[LaunchBlock] = entry.getArg(Block);
    arguments[LocalMemory] = entry.getArg(Local);
    arguments[PrivateMemory] = entry.getArg(Private);
    arguments[Sums] = entry.getArg(Table);
    for (const unsigned shared : {SharedBefore, SharedAfter})
        arguments[shared] = builder.Insert(
            new AllocaInst(ArrayType::get(builder.getInt8Ty(), regions.sharedBytes), 0, nullptr, Align(128)));

    const auto parameter = [&](unsigned index) { return builder.CreateTrunc(entry.getArg(index), idType); };
    std::array<Range, 3> box{};
    box[schedule.step.laneAxis] = {.begin = parameter(LaneBegin), .end = parameter(LaneEnd)};
    box[schedule.step.rowAxis] = {.begin = parameter(RowBegin), .end = parameter(RowEnd)};
    box[schedule.depthAxis()] = {.begin = parameter(Depth), .end = builder.advance(parameter(Depth), 1)};
    if (schedule.merged) {
        for (unsigned axis = 0; axis < 3; ++axis) {
            arguments[IdX + axis] = box[axis].begin;
            arguments[EndX + axis] = box[axis].end;
        }
        builder.CreateCall(loops.front(), arguments);
    } else {
        arguments[GroupZ] = box[2].begin;
        builder.loop(box[1], 1, arguments[GroupY], [&] {
            builder.loop(box[0], 1, arguments[GroupX], [&] { runGroup(builder, regions, loops, arguments); });
        });
    }
    builder.CreateRetVoid();

    const std::size_t size = sum_of(map_range(loops, std::mem_fn(&Function::getInstructionCount)));
    const bool inlines = loops.size() == 1 || (loops.size() <= inlinedRegions && size <= inlinedInstructions);
    for (Function* each : inlines ? loops : ArrayRef<Function*>()) {
        InlineFunctionInfo info;
        InlineFunction(*cast<CallInst>(each->user_back()), info);
    }
    // Widening has resolved these, except where one work-item runs alone.
    replaceCalls(*entry.getParent(), Primitive::Slot, [](IRBuilder<>& site, auto&) { return site.getInt32(0); });
    replaceCalls(*entry.getParent(), Primitive::Slots, [](IRBuilder<>& site, auto&) { return site.getInt32(1); });
}

} // namespace weft::cpu
