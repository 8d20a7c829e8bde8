#include "cpu/codegen/entry.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/widen.hpp"
#include "cpu/codegen/host.hpp"
#include "cpu/codegen/lowering.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

/// In the order of Entry's parameters.
enum EntryParameter : std::uint8_t { Block, Local, Private, Sums, LaneBegin, LaneEnd, RowBegin, RowEnd, Depth };

struct Range {
    Value* begin;
    Value* end;
};
using Box = std::array<Range, 3>;

class EntryBuilder {
public:
    EntryBuilder(const Regions& regions, ArrayRef<Plan> plans, const Schedule& schedule, const Variant& variant,
                 Layout layout)
        : regions_(regions), plans_(plans), schedule_(schedule), layout_(layout), extents_(extentsOf(variant, layout)),
          entry_(declare(*regions.list.front().function)),
          builder_(BasicBlock::Create(entry_.getContext(), "", &entry_)),
          idType_(regions.list.front().function->getArg(IdX)->getType()) {}

    Function& build() {
        arguments_.assign(RegionParameters, ConstantInt::get(idType_, 0));
        arguments_[LaunchBlock] = entry_.getArg(Block);
        arguments_[LocalMemory] = entry_.getArg(Local);
        arguments_[PrivateMemory] = entry_.getArg(Private);
        for (const unsigned shared : {SharedBefore, SharedAfter})
            arguments_[shared] = builder_.Insert(
                new AllocaInst(ArrayType::get(builder_.getInt8Ty(), regions_.sharedBytes), 0, nullptr, Align(128)));

        const auto parameter = [&](unsigned index) { return builder_.CreateTrunc(entry_.getArg(index), idType_); };
        Box box{};
        box[schedule_.step.laneAxis] = {.begin = parameter(LaneBegin), .end = parameter(LaneEnd)};
        box[schedule_.step.rowAxis] = {.begin = parameter(RowBegin), .end = parameter(RowEnd)};
        box[schedule_.depthAxis()] = {.begin = parameter(Depth), .end = add(parameter(Depth), 1)};
        if (layout_ == Layout::Merged) {
            // Spelling out what the schedule promises lets tests of alignment fold.
            Value*& begin = box[schedule_.step.laneAxis].begin;
            begin = builder_.CreateAnd(begin, ConstantInt::getSigned(idType_, -std::int64_t{schedule_.step.width}));
            runTiles(plans_.front(), box);
        } else {
            arguments_[GroupZ] = box[2].begin;
            loop(box[1], 1, arguments_[GroupY], [&] { loop(box[0], 1, arguments_[GroupX], [&] { runGroup(); }); });
        }
        builder_.CreateRetVoid();

        for (CallInst* call : reverse(calls_)) {
            InlineFunctionInfo info;
            InlineFunction(*call, info);
        }
        Module& module = *entry_.getParent();
        replaceCalls(module, Primitive::Slot, [](IRBuilder<>& site, auto&) { return site.getInt32(0); });
        replaceCalls(module, Primitive::Slots, [](IRBuilder<>& site, auto&) { return site.getInt32(1); });
        deferSums(entry_, entry_.getArg(Sums));
        return entry_;
    }

private:
    static Function& declare(Function& region) {
        SmallVector<Type*> parameters(region.getFunctionType()->params().slice(LaunchBlock, 3));
        parameters.push_back(parameters.back());
        parameters.resize(Depth + 1, Type::getInt64Ty(region.getContext()));
        Function& entry = *Function::Create(FunctionType::get(region.getReturnType(), parameters, false),
                                            GlobalValue::ExternalLinkage, entryName, region.getParent());
        entry.setDoesNotThrow();
        for (const unsigned index : {Block, Local, Private})
            entry.addParamAttrs(
                index, AttrBuilder(entry.getContext(), region.getAttributes().getParamAttrs(LaunchBlock + index)));
        return entry;
    }

    Value* add(Value* id, unsigned amount) {
        return builder_.CreateAdd(id, ConstantInt::get(idType_, amount), "", true, idType_->isIntegerTy(32));
    }

    Value* least(Value* a, Value* b) { return builder_.CreateBinaryIntrinsic(Intrinsic::umin, a, b); }

    BasicBlock* newBlock(const Twine& name) { return BasicBlock::Create(entry_.getContext(), name, &entry_); }

    /// Runs `body` for each `index` of a range that is never empty.
    void loop(Range range, unsigned step, Value*& index, function_ref<void()> body) {
        BasicBlock* before = builder_.GetInsertBlock();
        BasicBlock* head = newBlock("items");
        builder_.CreateBr(head);
        builder_.SetInsertPoint(head);
        PHINode* counter = builder_.CreatePHI(idType_, 2);
        index = counter;
        body();
        Value* next = add(counter, step);
        counter->addIncoming(range.begin, before);
        counter->addIncoming(next, builder_.GetInsertBlock());
        BasicBlock* after = newBlock("items.end");
        builder_.CreateCondBr(builder_.CreateICmpULT(next, range.end), head, after);
        builder_.SetInsertPoint(after);
    }

    void runGroup() {
        std::array<Value*, 3> size{};
        for (unsigned d = 0; d < 3; ++d)
            size[d] = builder_.CreateZExt(loadLocalSize(builder_, arguments_[LaunchBlock], d), idType_);
        if (layout_ == Layout::Flat)
            size[0] = builder_.CreateMul(builder_.CreateMul(size[0], size[1]), size[2]);
        for (unsigned d = 0; d < 3; ++d)
            if (extents_.known[d])
                size[d] = ConstantInt::get(idType_, *extents_.known[d]);

        BasicBlock* done = newBlock("group.end");
        SmallVector<BasicBlock*> starts = {done};
        while (starts.size() < regions_.list.size())
            starts.push_back(newBlock("region"));
        for (const auto [index, region] : enumerate(regions_.list)) {
            if (index > 0) {
                builder_.SetInsertPoint(starts[index]);
                builder_.CreateMemCpy(arguments_[SharedBefore], Align(128), arguments_[SharedAfter], Align(128),
                                      regions_.sharedBytes);
            }
            const bool chooses = region.successors.size() > 1;
            if (chooses)
                builder_.CreateStore(builder_.getInt32(0), arguments_[SharedAfter]);
            Box box{};
            for (unsigned d = 0; d < 3; ++d)
                box[d] = {.begin = ConstantInt::get(idType_, 0),
                          .end = emitItemLimit(builder_, *region.function, d, size[d], arguments_)};
            runTiles(plans_[index], box);

            if (!chooses) {
                builder_.CreateBr(region.successors.empty() ? done : starts[region.successors.front()]);
                continue;
            }
            SwitchInst* choice =
                builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), arguments_[SharedAfter]), done);
            for (const unsigned next : region.successors)
                choice->addCase(builder_.getInt32(next), starts[next]);
        }
        builder_.SetInsertPoint(done);
    }

    void runTiles(const Plan& plan, const Box& box) {
        const Tile& tile = plan.tile();
        std::array<Value*, 3> at{};
        const auto run = [&] { runTile(plan, box, at); };
        const auto along = [&](function_ref<void()> body) {
            loop(box[tile.laneAxis], tile.width, at[tile.laneAxis], body);
        };
        const auto down = [&](Range rows, function_ref<void()> body) { loop(rows, tile.rows, at[tile.rowAxis], body); };

        const unsigned depthAxis = 3 - tile.laneAxis - tile.rowAxis;
        const Range rows = box[tile.rowAxis];
        loop(box[depthAxis], 1, at[depthAxis], [&] {
            if (!plan.banded) {
                down(rows, [&] { along(run); });
                return;
            }
            Value* top = nullptr;
            loop(rows, schedule_.step.rows, top, [&] {
                const Range band = {.begin = top, .end = least(add(top, schedule_.step.rows), rows.end)};
                along([&] { down(band, run); });
            });
        });
    }

    void runTile(const Plan& plan, const Box& box, std::array<Value*, 3> at) {
        const Tile& tile = plan.tile();
        Value* laneEnd = box[tile.laneAxis].end;
        Value* rowEnd = box[tile.rowAxis].end;
        const auto runGeneral = [&] {
            Value* left = builder_.CreateSub(laneEnd, at[tile.laneAxis]);
            call(*plan.body, plan.general, at, least(left, ConstantInt::get(idType_, plan.general.tile.width)));
        };
        if (!plan.regular) {
            runGeneral();
            return;
        }

        const Range lanes = {.begin = at[tile.laneAxis], .end = add(at[tile.laneAxis], tile.width)};
        const Range rows = {.begin = at[tile.rowAxis], .end = add(at[tile.rowAxis], tile.rows)};
        BasicBlock* regular = newBlock("regular");
        BasicBlock* general = newBlock("general");
        BasicBlock* after = newBlock("tile.end");
        MDNode* usually = MDBuilder(entry_.getContext()).createBranchWeights(15, 1);
        Value* whole = builder_.CreateAnd(fits(lanes.end, laneEnd, tile.laneAxis, tile.width),
                                          fits(rows.end, rowEnd, tile.rowAxis, tile.rows));
        builder_.CreateCondBr(whole, regular, general, usually);
        builder_.SetInsertPoint(regular);
        builder_.CreateCondBr(call(*plan.body, *plan.regular, at, ConstantInt::get(idType_, tile.width)), after,
                              general, usually);

        builder_.SetInsertPoint(general);
        const Range rowsLeft = {.begin = rows.begin, .end = least(rows.end, rowEnd)};
        const Range lanesLeft = {.begin = lanes.begin, .end = least(lanes.end, laneEnd)};
        loop(rowsLeft, 1, at[tile.rowAxis],
             [&] { loop(lanesLeft, plan.general.tile.width, at[tile.laneAxis], runGeneral); });
        builder_.CreateBr(after);
        builder_.SetInsertPoint(after);
    }

    /// Whether a tile that ends at `end` stays within `limit`.
    Value* fits(Value* end, Value* limit, unsigned axis, unsigned length) {
        const auto* constant = dyn_cast<ConstantInt>(limit);
        const std::optional<std::uint32_t> extent = layout_ == Layout::Merged ? extents_.known[axis]
                                                    : constant ? std::optional<std::uint32_t>(constant->getZExtValue())
                                                               : std::nullopt;
        return length == 1 || (extent && *extent % length == 0) ? builder_.getTrue()
                                                                : builder_.CreateICmpULE(end, limit);
    }

    Value* call(Function& body, const Tiling& tiling, const std::array<Value*, 3>& at, Value* lanes) {
        SmallVector<Value*> arguments = arguments_;
        copy(at, arguments.begin());
        Function* callee = &body;
        if (tiling.tile.items() > 1) {
            const ControlTree tree(body);
            callee = &widen(Shapes(tree, tiling), host().machine);
            arguments.push_back(builder_.CreateTrunc(lanes, builder_.getInt32Ty()));
        }
        return calls_.emplace_back(builder_.CreateCall(callee, arguments));
    }

    const Regions& regions_;
    ArrayRef<Plan> plans_;
    const Schedule& schedule_;
    Layout layout_;
    Extents extents_;
    Function& entry_;
    IRBuilder<> builder_;
    Type* idType_;
    /// For the regions; a call fills in the ids.
    SmallVector<Value*> arguments_;
    SmallVector<CallInst*> calls_;
};

} // namespace

Function& buildEntry(const Regions& regions, ArrayRef<Plan> plans, const Schedule& schedule, const Variant& variant,
                     Layout layout) {
    return EntryBuilder(regions, plans, schedule, variant, layout).build();
}

} // namespace weft::cpu
