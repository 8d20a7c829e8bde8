#include "compiler/optimize/primitives.hpp"

#include "builtins/abi.h"
#include "compiler/program/calls.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <array>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr StringLiteral prefix = "__weft_";

/// In the order of Primitive.
constexpr std::array<StringLiteral, 24> names = {
    "",        "launch",  "item_x",  "item_y",       "item_z",   "group_x",    "group_y",         "group_z",
    "local_x", "local_y", "local_z", "local_memory", "is_local", "is_private", "sub_group_width", "on_gpu",
    "has_fma", "slot",    "slots",   "lane",         "barrier",  "shuffle",    "ballot",          "sub_group_barrier"};

Primitive primitiveNamed(StringRef name) {
    if (!name.consume_front(prefix))
        return Primitive::None;
    const auto* found = find(names, name);
    return found == names.end() ? Primitive::None : static_cast<Primitive>(found - names.begin());
}

std::string nameOf(Primitive primitive) {
    return (prefix + names[static_cast<unsigned>(primitive)]).str();
}

void describe(Function& function) {
    const Primitive primitive = primitiveNamed(function.getName());
    function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
    function.setDoesNotThrow();
    function.setWillReturn();
    if (primitive < Primitive::Barrier) {
        function.setDoesNotAccessMemory();
        function.setSpeculatable();
    } else {
        function.setConvergent();
    }
    if (primitive == Primitive::Shuffle || primitive == Primitive::Ballot)
        function.setOnlyAccessesInaccessibleMemory();
}

} // namespace

Primitive primitiveOf(const Value& value) {
    const auto* call = dyn_cast<CallInst>(&value);
    return call ? primitiveNamed(call->getCalledOperand()->getName()) : Primitive::None;
}

bool isSubGroupOperation(const Value& value) {
    return is_contained({Primitive::Lane, Primitive::Shuffle, Primitive::Ballot, Primitive::SubGroupBarrier},
                        primitiveOf(value));
}

bool usesPrimitives(const Function& function) {
    if (function.hasFnAttribute(mustInline))
        return true;
    return any_of(instructions(function), [](const Instruction& instruction) {
        const auto* call = dyn_cast<CallInst>(&instruction);
        return call && (call->isInlineAsm() || primitiveOf(*call) != Primitive::None);
    });
}

Value* callPrimitive(IRBuilder<>& builder, Primitive primitive) {
    Module& module = *builder.GetInsertBlock()->getModule();
    FunctionCallee callee = module.getOrInsertFunction(nameOf(primitive), builder.getInt32Ty());
    describe(cast<Function>(*callee.getCallee()));
    return builder.CreateCall(callee);
}

void replaceCalls(Module& module, Primitive primitive, function_ref<Value*(IRBuilder<>&, CallInst&)> replacement) {
    replaceCalls(module.getFunction(nameOf(primitive)), [&](CallInst& call) {
        IRBuilder<> builder(&call);
        return replacement(builder, call);
    });
}

void describePrimitives(Module& module) {
    for (Function& function : module) {
        if (!function.isDeclaration() || !function.getName().starts_with(prefix))
            continue;
        describe(function);
        for (User* user : function.users())
            cast<CallInst>(user)->setAttributes({});
    }
}

std::optional<std::uint32_t> launchOffset(const Value& pointer, const Value* block, const DataLayout& layout) {
    APInt offset(layout.getIndexTypeSizeInBits(pointer.getType()), 0);
    const Value* base = pointer.stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
    const bool inBlock = block ? base == block : primitiveOf(*base) == Primitive::Launch;
    return inBlock && offset.isIntN(32) ? std::optional<std::uint32_t>(offset.getZExtValue()) : std::nullopt;
}

Value* loadLaunchField(IRBuilder<>& builder, Value* block, Type* type, std::size_t offset) {
    LoadInst* load = builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, offset));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
    return load;
}

Value* loadLocalSize(IRBuilder<>& builder, Value* block, unsigned dimension) {
    return loadLaunchField(builder, block, builder.getInt32Ty(),
                           offsetof(WeftLaunch, local_size) + dimension * sizeof(WeftU32));
}

} // namespace weft::compiler
