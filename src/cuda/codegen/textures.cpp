#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/Module.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// The sampler, if it is known, or else every one that filters.
SmallVector<std::uint32_t> possibleSamplers(const Value& sampler) {
    if (const auto* known = dyn_cast<ConstantInt>(&sampler))
        return {static_cast<std::uint32_t>(known->getZExtValue())};
    SmallVector<std::uint32_t> all;
    for (std::uint32_t bits = 0; bits <= (WEFT_ADDRESS_MIRRORED_REPEAT | WEFT_NORMALIZED_COORDS); ++bits)
        all.push_back(WEFT_FILTER_LINEAR | bits);
    return all;
}

} // namespace

std::vector<TextureUse> bindTextures(Function& body, const KernelInfo& kernel) {
    std::vector<TextureUse> uses;
    Function* primitive = body.getParent()->getFunction("__weft_texture");
    if (!primitive)
        return uses;
    Value* block = body.getArg(LaunchBlock);
    for (User* user : make_early_inc_range(primitive->users())) {
        auto& call = cast<CallInst>(*user);
        IRBuilder<> builder(&call);
        Value* image = call.getArgOperand(0);
        Value* sampler = call.getArgOperand(1);
        const auto known = launchOffset(*image, block, body.getDataLayout());
        Value* handle = nullptr;
        for (const ArgumentInfo& argument : kernel.arguments) {
            if (argument.kind != ArgumentKind::Image || known.value_or(argument.offset) != argument.offset)
                continue;
            for (const std::uint32_t bits : possibleSamplers(*sampler)) {
                const TextureUse use{argument.offset, bits, argument.imageType == CL_MEM_OBJECT_IMAGE3D ? 3U : 2U};
                const std::size_t index = find(uses, use) - uses.begin();
                if (index == uses.size())
                    uses.push_back(use);
                Value* own = loadLaunchField(builder, block, builder.getInt64Ty(),
                                             texturesAfter(kernel.blockBytes) + index * sizeof(WeftU64));
                if (handle) {
                    Value* place = builder.CreatePtrAdd(block, builder.getInt64(argument.offset));
                    Value* chosen = builder.CreateAnd(builder.CreateICmpEQ(image, place),
                                                      builder.CreateICmpEQ(sampler, builder.getInt32(bits)));
                    own = builder.CreateSelect(chosen, own, handle);
                }
                handle = own;
            }
        }
        call.replaceAllUsesWith(handle ? handle : builder.getInt64(0));
        call.eraseFromParent();
    }
    return uses;
}

} // namespace weft::cuda
