#include "compiler/program/bitcode.hpp"
#include "compiler/program/printf.hpp"
#include "compiler/program/variables.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned wordBytes = 4;

/// For each operand of the call, whether it is a string. Only the format can tell %s from %p; where that is not a
/// literal, pointers to constant memory count as strings.
std::vector<bool> findStrings(const CallInst& call) {
    std::vector<bool> strings{true};
    if (StringRef format; getConstantStringInfo(call.getArgOperand(0), format)) {
        for (std::size_t at = 0; (at = format.find('%', at)) != StringRef::npos;) {
            const Conversion conversion = parseConversion(format.substr(at));
            strings.insert(strings.end(), count(conversion.text, '*'), false);
            if (conversion.specifier != '%')
                strings.push_back(conversion.specifier == 's');
            at += conversion.text.size();
        }
    } else {
        for (const Value* argument : drop_begin(call.args()))
            strings.push_back(argument->getType() == call.getArgOperand(0)->getType());
    }
    strings.resize(call.arg_size());
    return strings;
}

struct Operand {
    PrintfTag tag;
    Value* value;
    Value* bytes;
};

/// Calls a function of builtins/printf.cl.
Value* callLibrary(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
    SmallVector<Type*> types;
    for (const Value* argument : arguments)
        types.push_back(argument->getType());
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
}

Operand makeOperand(IRBuilder<>& builder, Value* value, bool isString) {
    if (value->getType()->isPointerTy() && isString) {
        Value* text = builder.CreateAddrSpaceCast(value, builder.getPtrTy(GenericSpace));
        return {
            {PrintfTag::String, 1, 0}, text, callLibrary(builder, "__weft_string_bytes", builder.getInt32Ty(), text)};
    }
    if (value->getType()->isPointerTy())
        value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    else if (!value->getType()->isIntOrIntVectorTy() && !value->getType()->isFPOrFPVectorTy())
        value = builder.getInt32(0);
    const Type* type = value->getType();
    const auto* vector = dyn_cast<FixedVectorType>(type);
    const PrintfTag tag{type->isFPOrFPVectorTy() ? PrintfTag::Real : PrintfTag::Integer,
                        static_cast<std::uint8_t>(divideCeil(type->getScalarSizeInBits(), 8)),
                        static_cast<std::uint16_t>(vector != nullptr ? vector->getNumElements() : 1)};
    return {tag, value, builder.getInt32(alignTo(std::uint64_t{tag.elementBytes} * tag.elements, wordBytes))};
}

void lowerCall(CallInst& call) {
    IRBuilder<> builder(&call);
    const std::vector<bool> strings = findStrings(call);
    std::vector<Operand> operands;
    Value* size = builder.getInt32(wordBytes * (1 + call.arg_size()));
    for (unsigned index = 0; index < call.arg_size(); ++index) {
        operands.push_back(makeOperand(builder, call.getArgOperand(index), strings[index]));
        size = builder.CreateAdd(size, operands.back().bytes);
    }

    Value* cursor = callLibrary(builder, "__weft_printf_record", builder.getPtrTy(GlobalSpace), size);
    Value* fits = builder.CreateIsNotNull(cursor);
    call.replaceAllUsesWith(builder.CreateSelect(fits, builder.getInt32(0), builder.getInt32(~0U)));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(fits, &call, false));
    const auto put = [&](Value* value, Value* bytes) {
        if (value->getType()->isPointerTy())
            callLibrary(builder, "__weft_copy_string", builder.getVoidTy(), {cursor, value, bytes});
        else
            builder.CreateAlignedStore(value, cursor, Align(wordBytes));
        cursor = builder.CreatePtrAdd(cursor, builder.CreateZExt(bytes, builder.getInt64Ty()));
    };
    put(size, builder.getInt32(wordBytes));
    for (const Operand& operand : operands) {
        put(builder.getInt32(std::bit_cast<std::uint32_t>(operand.tag)), builder.getInt32(wordBytes));
        put(operand.value, operand.bytes);
    }
    call.eraseFromParent();
}

} // namespace

void lowerPrintf(Module& module) {
    Function* printf = module.getFunction("printf");
    if (printf == nullptr || !printf->isDeclaration())
        return;
    for (User* user : make_early_inc_range(printf->users()))
        lowerCall(*cast<CallInst>(user));
    printf->eraseFromParent();
}

} // namespace weft::compiler
