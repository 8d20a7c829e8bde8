#include "compiler/program/opaque_types.hpp"

#include "compiler/program/bitcode.hpp"
#include "compiler/program/reach.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace weft::compiler {
namespace {

using namespace llvm;

class PlainTypes : public ValueMapTypeRemapper {
public:
    Type* remapType(Type* type) override {
        if (Type* known = plain_.lookup(type))
            return known;
        Type* plain = convert(type);
        plain_[type] = plain;
        return plain;
    }

private:
    Type* convert(Type* type) {
        LLVMContext& context = type->getContext();
        if (const auto* opaque = dyn_cast<TargetExtType>(type))
            return PointerType::get(context, StringSwitch<unsigned>(opaque->getName())
                                                 .Case("spirv.Image", GlobalSpace)
                                                 .Case("spirv.Sampler", ConstantSpace)
                                                 .Default(PrivateSpace));
        SmallVector<Type*> parts;
        for (Type* part : type->subtypes())
            parts.push_back(remapType(part));
        if (equal(parts, type->subtypes()))
            return type;
        if (type->isFunctionTy())
            return FunctionType::get(parts.front(), ArrayRef(parts).drop_front(), type->isFunctionVarArg());
        if (type->isArrayTy())
            return ArrayType::get(parts.front(), type->getArrayNumElements());
        return StructType::get(context, parts, cast<StructType>(type)->isPacked());
    }

    DenseMap<Type*, Type*> plain_;
};

/// Moves the body of `old` to a new function of another type; its instructions still need remapping.
void retype(Function& old, FunctionType* type, ValueToValueMapTy& replacements) {
    Function* fresh = Function::Create(type, old.getLinkage(), "", old.getParent());
    fresh->copyAttributesFrom(&old);
    fresh->takeName(&old);
    fresh->splice(fresh->begin(), &old);
    replacements[&old] = fresh;
    for (auto [from, to] : zip(old.args(), fresh->args()))
        replacements[&from] = &to;
}

void removeConversions(Module& module) {
    for (Function& function : make_early_inc_range(module)) {
        if (function.getName() != samplerInitializer && sourceName(function) != "__weft_unwrap")
            continue;
        for (User* user : make_early_inc_range(function.users())) {
            auto* call = cast<CallInst>(user);
            Value* handle = call->getArgOperand(0);
            const auto conversion = CastInst::getCastOpcode(handle, false, call->getType(), false);
            call->replaceAllUsesWith(IRBuilder<>(call).CreateCast(conversion, handle, call->getType()));
            call->eraseFromParent();
        }
        function.eraseFromParent();
    }
}

} // namespace

void lowerOpaqueTypes(Module& module) {
    PlainTypes types;
    std::vector<Function*> outdated;
    for (Function& function : module)
        if (types.remapType(function.getFunctionType()) != function.getFunctionType())
            outdated.push_back(&function);

    ValueToValueMapTy replacements;
    for (Function* function : outdated)
        retype(*function, cast<FunctionType>(types.remapType(function->getFunctionType())), replacements);
    ValueMapper mapper(replacements, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            mapper.remapInstruction(instruction);
    for (Function* function : outdated)
        function->eraseFromParent();
    removeConversions(module);
}

} // namespace weft::compiler
