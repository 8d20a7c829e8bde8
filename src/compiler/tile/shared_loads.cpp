#include "compiler/optimize/steps.hpp"
#include "compiler/tile/bundles.hpp"
#include "compiler/tile/span.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// The one component of its first operand that an extraction or a splat takes, or -1.
int componentTakenBy(const User* user) {
    const auto* index = isa<ExtractElementInst>(user) ? dyn_cast<ConstantInt>(user->getOperand(1)) : nullptr;
    const auto* shuffle = dyn_cast<ShuffleVectorInst>(user);
    const bool splats = shuffle && isa<UndefValue>(shuffle->getOperand(1));
    const int component = index    ? static_cast<int>(index->getLimitedValue(INT_MAX))
                          : splats ? getSplatIndex(shuffle->getShuffleMask())
                                   : -1;
    return component >= 0 && std::cmp_less(component, componentsOf(user->getOperand(0)->getType())) ? component : -1;
}

} // namespace

void unbundleSharedLoads(Function& body, unsigned laneAxis) {
    const auto takesComponent = [](const User* user) { return componentTakenBy(user) >= 0; };
    SmallVector<LoadInst*> loads;
    for (Instruction& instruction : instructions(body))
        if (auto* load = dyn_cast<LoadInst>(&instruction);
            load && load->isSimple() && load->getType()->isFPOrFPVectorTy() && load->getType()->isVectorTy() &&
            all_of(load->users(), takesComponent))
            loads.push_back(load);
    if (loads.empty())
        return;
    const ControlTree tree(body);
    const Shapes shapes(tree, {.tile = {.width = 4, .laneAxis = laneAxis}});
    erase_if(loads, [&](const LoadInst* load) { return !shapes.of(load).uniform(); });
    for (LoadInst* load : loads) {
        IRBuilder<> builder(load);
        for (User* user : make_early_inc_range(load->users())) {
            Type* element = user->getType()->getScalarType();
            Value* address =
                builder.CreateConstInBoundsGEP1_64(element, load->getPointerOperand(), componentTakenBy(user));
            const Align align = commonAlignment(load->getAlign(), element->getScalarSizeInBits() / 8);
            Value* own = inherit(builder.CreateAlignedLoad(element, address, align), *load);
            user->replaceAllUsesWith(
                user->getType()->isVectorTy() ? builder.CreateVectorSplat(componentsOf(user->getType()), own) : own);
            cast<Instruction>(user)->eraseFromParent();
        }
        load->eraseFromParent();
    }
}

} // namespace weft::compiler
