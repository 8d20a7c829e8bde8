#include "compiler/spirv/leftovers.hpp"

#include "compiler/program/blocks.hpp"
#include "compiler/program/calls.hpp"
#include "compiler/program/reach.hpp"
#include "support/error.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// The specification lets all but the final accumulation wrap.
Value* dotProduct(CallInst& call, std::array<bool, 2> isSigned, bool accumulates) {
    IRBuilder<> builder(&call);
    std::array<Value*, 2> operands{call.getArgOperand(0), call.getArgOperand(1)};
    for (Value*& operand : operands)
        if (!operand->getType()->isVectorTy())
            operand = builder.CreateBitCast(operand, FixedVectorType::get(builder.getInt8Ty(), 4));
    const auto component = [&](unsigned side, unsigned index) {
        return builder.CreateIntCast(builder.CreateExtractElement(operands.at(side), index), call.getType(),
                                     isSigned.at(side));
    };
    Value* sum = Constant::getNullValue(call.getType());
    for (unsigned index = 0; index < cast<FixedVectorType>(operands[0]->getType())->getNumElements(); ++index)
        sum = builder.CreateAdd(sum, builder.CreateMul(component(0, index), component(1, index)));
    if (!accumulates)
        return sum;
    return builder.CreateBinaryIntrinsic(isSigned[0] ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, sum,
                                         call.getArgOperand(2));
}

Value* inMemory(Value* value, CallInst& call) {
    BasicBlock& entry = call.getFunction()->getEntryBlock();
    AllocaInst* slot = IRBuilder<>(&entry, entry.begin()).CreateAlloca(value->getType());
    IRBuilder<>(&call).CreateStore(value, slot);
    return slot;
}

SmallVector<Value*> clangsArguments(CallInst& call, bool hasLocalSizes) {
    SmallVector<Value*> arguments(call.args());
    for (Value*& argument : arguments) {
        if (argument->getType()->isStructTy()) {
            argument = inMemory(argument, call);
        } else if (auto* block = dyn_cast<Function>(argument->stripPointerCasts())) {
            block->setCallingConv(CallingConv::SPIR_KERNEL);
            if (!block->hasName())
                block->setName("weft.block");
            require(isBlockKernel(*block) && !block->isDeclaration(), CL_BUILD_PROGRAM_FAILURE,
                    "error: a function that is enqueued must be defined, and take a generic pointer first");
        }
    }
    // Clang's modules give an array's address for the sizes. Of plain numbers, the translator keeps only the first.
    if (hasLocalSizes && arguments.back()->getType()->isIntegerTy()) {
        require(cast<ConstantInt>(arguments.end()[-2])->isOne(), CL_BUILD_PROGRAM_FAILURE,
                "error: the SPIR-V translator cannot pass on more than one Local Size of OpEnqueueKernel");
        IRBuilder<> builder(&call);
        arguments.back() = inMemory(builder.CreateZExt(arguments.back(), builder.getInt64Ty()), call);
    }
    return arguments;
}

} // namespace

void expandDotProducts(Module& module) {
    for (Function& function : make_early_inc_range(module)) {
        StringRef name = sourceName(function);
        if (!function.isDeclaration() || !name.consume_front("__spirv_"))
            continue;
        const auto [signs, rest] = name.split("Dot");
        const bool accumulates = rest.starts_with("AccSat");
        if (is_contained({"S", "U", "SU"}, signs) && function.arg_size() >= (accumulates ? 3 : 2))
            replaceCalls(&function,
                         [&](CallInst& call) { return dotProduct(call, {signs != "U", signs == "S"}, accumulates); });
    }
}

void evenOutEnqueues(Module& module) {
    SmallVector<Function*> builtins;
    for (Function& function : module)
        if (function.isDeclaration() && needsEnqueuer(function.getName()))
            builtins.push_back(&function);
    for (Function* builtin : builtins) {
        const std::string name = builtin->getName().str();
        builtin->setName("");
        replaceCalls(builtin, [&](CallInst& call) {
            const SmallVector<Value*> arguments = clangsArguments(call, name.ends_with("varargs"));
            const auto types = to_vector(map_range(arguments, std::mem_fn(&Value::getType)));
            return IRBuilder<>(&call).CreateCall(
                module.getOrInsertFunction(name, FunctionType::get(call.getType(), types, false)), arguments);
        });
    }
}

} // namespace weft::compiler
