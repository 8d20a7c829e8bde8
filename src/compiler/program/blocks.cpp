#include "compiler/program/blocks.hpp"

#include "compiler/program/bitcode.hpp"
#include "compiler/program/calls.hpp"
#include "compiler/program/variables.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// Zero if it cannot be told.
std::uint64_t sizeOfObjectAt(const Value& pointer, const DataLayout& layout) {
    const Value* object = pointer.stripPointerCasts();
    if (const auto* slot = dyn_cast<AllocaInst>(object))
        return layout.getTypeAllocSize(slot->getAllocatedType());
    const auto* variable = dyn_cast<GlobalVariable>(object);
    return variable ? layout.getTypeAllocSize(variable->getValueType()).getFixedValue() : 0;
}

/// In every built-in that takes a block, its literal follows its kernel.
void numberBlock(CallInst& call, const DenseMap<const Value*, std::uint64_t>& indices) {
    for (unsigned place = 0; place + 1 < call.arg_size(); ++place) {
        const Value* kernel = call.getArgOperand(place);
        if (const auto found = indices.find(kernel->stripPointerCasts()); found != indices.end()) {
            const std::uint64_t bytes = sizeOfObjectAt(*call.getArgOperand(place + 1), call.getDataLayout());
            Constant* word = ConstantInt::get(Type::getInt64Ty(call.getContext()), bytes << 32 | found->second);
            call.setArgOperand(place, ConstantExpr::getIntToPtr(word, kernel->getType()));
        }
    }
}

} // namespace

bool isBlockKernel(const Function& function) {
    return function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.arg_empty() &&
           function.getArg(0)->getType() == PointerType::get(function.getContext(), GenericSpace) &&
           (function.hasLocalLinkage() || function.hasAddressTaken());
}

bool needsEnqueuer(StringRef builtin) {
    static constexpr StringLiteral names[] = {
        "enqueue_marker", "get_default_queue", "create_user_event",     "is_valid_event",
        "retain_event",   "release_event",     "set_user_event_status", "capture_event_profiling_info"};
    return builtin.starts_with("__enqueue_kernel_") || builtin.starts_with("__get_kernel_") ||
           is_contained(names, builtin);
}

void numberBlocks(Module& module, std::span<const KernelInfo> blocks) {
    if (blocks.empty())
        return;
    DenseMap<const Value*, std::uint64_t> indices;
    for (const auto [index, block] : enumerate(blocks))
        indices[module.getFunction(block.name)] = index;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (auto* call = dyn_cast<CallInst>(&instruction))
                numberBlock(*call, indices);
}

void lowerEnqueuer(Module& module, const KernelInfo& kernel) {
    replaceCalls(module.getFunction("__weft_enqueuer"), [&](CallInst& call) {
        IRBuilder<> builder(&call);
        return launchAddress(builder, kernel.enqueuerOffset);
    });
}

} // namespace weft::compiler
