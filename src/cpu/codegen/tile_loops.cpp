#include "cpu/codegen/tile_loops.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/widen.hpp"
#include "cpu/codegen/host.hpp"
#include "cpu/codegen/loop_builder.hpp"
#include "cpu/codegen/lowering.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

Function& declareLoops(Function& region) {
    SmallVector<Type*> parameters(region.getFunctionType()->params());
    parameters.resize(Sums, parameters[IdX]);
    parameters.push_back(parameters[PrivateMemory]);
    Function& loops = *Function::Create(FunctionType::get(region.getReturnType(), parameters, false),
                                        GlobalValue::InternalLinkage, region.getName() + ".loops", region.getParent());
    loops.setAttributes(region.getAttributes());
    return loops;
}

class TileLoops {
public:
    TileLoops(Function& region, const Plan& plan, const Extents& extents, Layout layout)
        : region_(region), plan_(plan), tile_(plan.tile()), extents_(extents), layout_(layout),
          loops_(declareLoops(region)), builder_(loops_), idType_(region.getArg(IdX)->getType()),
          at_(make_pointer_range(make_range(loops_.arg_begin(), loops_.arg_begin() + RegionParameters))) {}

    Function& build(unsigned bandRows) {
        for (unsigned axis = 0; axis < 3; ++axis)
            box_[axis] = layout_ == Layout::Merged ? mergedRange(axis) : groupRange(axis);

        const auto run = [&] { runTile(); };
        const auto along = [&](function_ref<void()> body) {
            builder_.loop(box_[tile_.laneAxis], tile_.width, at_[tile_.laneAxis], body);
        };
        const auto down = [&](Range rows, function_ref<void()> body) {
            builder_.loop(rows, tile_.rows, at_[tile_.rowAxis], body);
        };
        const unsigned depthAxis = 3 - tile_.laneAxis - tile_.rowAxis;
        const Range rows = box_[tile_.rowAxis];
        builder_.loop(box_[depthAxis], 1, at_[depthAxis], [&] {
            if (!plan_.banded) {
                down(rows, [&] { along(run); });
                return;
            }
            Value* top = nullptr;
            builder_.loop(rows, bandRows, top, [&] {
                const Range band = {.begin = top, .end = builder_.least(builder_.advance(top, bandRows), rows.end)};
                along([&] { down(band, run); });
            });
        });
        builder_.CreateRetVoid();

        for (CallInst* call : calls_) {
            InlineFunctionInfo info;
            InlineFunction(*call, info);
        }
        deferSums(loops_, loops_.getArg(Sums));
        return loops_;
    }

private:
    Range mergedRange(unsigned axis) {
        Value* begin = at_[axis];
        // Spelling out what the schedule promises lets tests of alignment fold.
        if (axis == tile_.laneAxis)
            begin = builder_.CreateAnd(begin, ConstantInt::getSigned(idType_, -std::int64_t{tile_.width}));
        return {.begin = begin, .end = loops_.getArg(EndX + axis)};
    }

    Range groupRange(unsigned axis) {
        const auto size = [&](unsigned d) {
            return builder_.CreateZExt(loadLocalSize(builder_, at_[LaunchBlock], d), idType_);
        };
        Value* extent = extents_.known[axis]      ? ConstantInt::get(idType_, *extents_.known[axis])
                        : layout_ == Layout::Flat ? builder_.CreateMul(builder_.CreateMul(size(0), size(1)), size(2))
                                                  : size(axis);
        return {.begin = ConstantInt::get(idType_, 0), .end = emitItemLimit(builder_, region_, axis, extent, at_)};
    }

    void runTile() {
        Value*& lane = at_[tile_.laneAxis];
        Value*& row = at_[tile_.rowAxis];
        Value* laneEnd = box_[tile_.laneAxis].end;
        const auto runGeneral = [&] {
            call(plan_.general, builder_.least(builder_.CreateSub(laneEnd, lane),
                                               ConstantInt::get(idType_, plan_.general.tile.width)));
        };
        if (!plan_.regular) {
            runGeneral();
            return;
        }

        const Range lanes = {.begin = lane, .end = builder_.advance(lane, tile_.width)};
        const Range rows = {.begin = row, .end = builder_.advance(row, tile_.rows)};
        BasicBlock* regular = builder_.newBlock("regular");
        BasicBlock* general = builder_.newBlock("general");
        BasicBlock* after = builder_.newBlock("tile.end");
        MDNode* usually = MDBuilder(loops_.getContext()).createBranchWeights(15, 1);
        Value* whole =
            builder_.CreateAnd(fits(lanes.end, tile_.laneAxis, tile_.width), fits(rows.end, tile_.rowAxis, tile_.rows));
        builder_.CreateCondBr(whole, regular, general, usually);
        builder_.SetInsertPoint(regular);
        builder_.CreateCondBr(call(*plan_.regular, ConstantInt::get(idType_, tile_.width)), after, general, usually);

        builder_.SetInsertPoint(general);
        const Range rowsLeft = {.begin = rows.begin, .end = builder_.least(rows.end, box_[tile_.rowAxis].end)};
        const Range lanesLeft = {.begin = lanes.begin, .end = builder_.least(lanes.end, laneEnd)};
        builder_.loop(rowsLeft, 1, row, [&] { builder_.loop(lanesLeft, plan_.general.tile.width, lane, runGeneral); });
        builder_.CreateBr(after);
        builder_.SetInsertPoint(after);
    }

    /// Whether a tile that ends at `end` stays within the box.
    Value* fits(Value* end, unsigned axis, unsigned length) {
        const bool reachesExtent = layout_ == Layout::Merged || isa<Constant>(box_[axis].end);
        const bool always = length == 1 || (reachesExtent && extents_.known[axis].value_or(1) % length == 0);
        return always ? builder_.getTrue() : builder_.CreateICmpULE(end, box_[axis].end);
    }

    Value* call(const Tiling& tiling, Value* lanes) {
        SmallVector<Value*> arguments = at_;
        Function* callee = plan_.body;
        if (tiling.tile.items() > 1) {
            const ControlTree tree(*plan_.body);
            callee = &widen(Shapes(tree, tiling), host().machine);
            arguments.push_back(builder_.CreateTrunc(lanes, builder_.getInt32Ty()));
        }
        return calls_.emplace_back(builder_.CreateCall(callee, arguments));
    }

    Function& region_;
    const Plan& plan_;
    const Tile& tile_;
    const Extents& extents_;
    Layout layout_;
    Function& loops_;
    LoopBuilder builder_;
    Type* idType_;
    /// The region's arguments; the loops keep its ids up to date.
    SmallVector<Value*> at_;
    std::array<Range, 3> box_{};
    SmallVector<CallInst*, 2> calls_;
};

} // namespace

Function& buildTileLoops(Function& region, const Plan& plan, const Extents& extents, Layout layout, unsigned bandRows) {
    return TileLoops(region, plan, extents, layout).build(bandRows);
}

} // namespace weft::cpu
