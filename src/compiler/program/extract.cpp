// From a whole program to a module for one kernel.
#include "compiler/compiler_stack.hpp"
#include "compiler/debug/debug_info.hpp"
#include "compiler/executable.hpp"
#include "compiler/library.hpp"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/blocks.hpp"
#include "compiler/program/calls.hpp"
#include "compiler/program/opaque_types.hpp"
#include "compiler/program/printf.hpp"
#include "compiler/program/variables.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr StringRef bodyName = "weft.body";

/// Erases all else, unread. The only addresses of functions are in block literals, where nothing reads them.
void keepOnly(Module& module, const GlobalSet& reached) {
    std::vector<GlobalValue*> unused;
    for (GlobalValue& global : module.global_values())
        if (!reached.contains(&global))
            unused.push_back(&global);
    for (GlobalValue* global : unused) {
        if (auto* function = dyn_cast<Function>(global)) {
            function->deleteBody();
            function->setComdat(nullptr); // A module with debug information is verified as it is read.
        }
    }
    cantFail(module.materializeAll());
    for (Function& function : module)
        function.replaceUsesWithIf(Constant::getNullValue(function.getType()),
                                   [](Use& use) { return !isa<CallInst, GlobalValue>(use.getUser()); });
    for (GlobalValue* global : unused) {
        global->replaceAllUsesWith(Constant::getNullValue(global->getType()));
        global->eraseFromParent();
    }
}

/// Drops the attributes that steer inlining, which are Weft's to decide, and those that make a NaN or an
/// infinity undefined behaviour.
AttributeList plainAttributes(LLVMContext& context, AttributeList attributes) {
    AttributeMask mask;
    for (const Attribute::AttrKind kind :
         {Attribute::NoInline, Attribute::OptimizeNone, Attribute::Cold, Attribute::NoDuplicate, Attribute::NoFPClass})
        mask.addAttribute(kind);
    for (const unsigned index : attributes.indexes())
        attributes = attributes.removeAttributesAtIndex(context, index, mask);
    return attributes;
}

/// `asm("")` only fences off other compilers' optimisers.
bool isEmptyAssembly(const CallInst& call) {
    const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
    return assembly != nullptr && assembly->getAsmString().empty() && call.getType()->isVoidTy();
}

/// Makes the program's own definitions internal, so that none of them stands in for a built-in's.
void prepareUserCode(Module& module) {
    for (GlobalObject& global : module.global_objects()) {
        if (!global.isDeclaration() && global.getName() != bodyName) {
            global.setLinkage(GlobalValue::InternalLinkage);
            global.setComdat(nullptr);
            global.setSection("");
        }
    }
    for (Function& function : module) {
        function.clearMetadata();
        if (!function.isIntrinsic())
            function.setAttributes(plainAttributes(module.getContext(), function.getAttributes()));
        for (Instruction& instruction : make_early_inc_range(instructions(function))) {
            if (auto* call = dyn_cast<CallInst>(&instruction); call && isEmptyAssembly(*call))
                call->eraseFromParent();
            else if (call)
                call->setAttributes(plainAttributes(module.getContext(), call->getAttributes()));
        }
    }
}

Value* loadArgument(IRBuilder<>& builder, const Argument& parameter, const ArgumentInfo& info) {
    switch (info.kind) {
    case ArgumentKind::Image:
        return builder.CreateAddrSpaceCast(launchAddress(builder, info.offset), parameter.getType());
    case ArgumentKind::Local: return localAddress(builder, loadFromLaunch(builder, builder.getInt32Ty(), info.offset));
    case ArgumentKind::Sampler:
        return builder.CreateIntToPtr(loadFromLaunch(builder, builder.getInt32Ty(), info.offset), parameter.getType());
    default: break;
    }
    if (!parameter.hasByValAttr())
        return loadFromLaunch(builder, parameter.getType(), info.offset);

    BasicBlock* entry = builder.GetInsertBlock();
    AllocaInst* copy = IRBuilder<>(entry, entry->begin()).CreateAlloca(parameter.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    builder.CreateMemCpy(copy, copy->getAlign(), launchAddress(builder, info.offset),
                         commonAlignment(Align(128), info.offset), info.size);
    return copy;
}

void addEntryPoint(Function& body, const KernelInfo& kernel) {
    LLVMContext& context = body.getContext();
    Function* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), false), GlobalValue::ExternalLinkage,
                                       "weft.kernel", body.getParent());
    entry->addFnAttrs(AttrBuilder(context, body.getAttributes().getFnAttrs()));
    IRBuilder<> builder(BasicBlock::Create(context, "", entry));
    SmallVector<Value*> arguments;
    if (body.arg_size() > kernel.arguments.size()) // A block's literal.
        arguments.push_back(
            builder.CreateAddrSpaceCast(launchAddress(builder, kernel.blockBytes), body.getArg(0)->getType()));
    for (const auto& [parameter, info] : zip(drop_begin(body.args(), arguments.size()), kernel.arguments))
        arguments.push_back(loadArgument(builder, parameter, info));
    builder.CreateCall(&body, arguments)->setAttributes(body.getAttributes().removeFnAttributes(context));
    builder.CreateRetVoid();
    body.setLinkage(GlobalValue::InternalLinkage);
}

/// Under the attribute, even a group that is smaller than a sub-group reports the size that was required.
void bindSubGroupSize(Module& module, unsigned size) {
    for (const char* name : {"__weft_sub_group_width", "_Z22get_max_sub_group_sizev"})
        replaceCalls(module.getFunction(name), [&](CallInst& call) { return ConstantInt::get(call.getType(), size); });
}

void useCCallingConvention(Module& module) {
    for (Function& function : module) {
        function.setCallingConv(CallingConv::C);
        for (Instruction& instruction : instructions(function))
            if (auto* call = dyn_cast<CallInst>(&instruction))
                call->setCallingConv(CallingConv::C);
    }
}

} // namespace

std::unique_ptr<Module> Executable::extract(const KernelInfo& kernel, LLVMContext& context,
                                            const std::function<void(Function&)>& annotate) const {
    std::unique_ptr<Module> module;
    withCompilerStack([&] {
        throwDiagnostics(context);
        module = openModule(bitcode_, context);
        Function& function = *module->getFunction(kernel.name);
        const GlobalSet reached = ReachAnalysis().of(function).globals;
        const LocalLayout locals = layOutLocals(reached);
        Placements globals = placedGlobals(*module, globals_);
        std::erase_if(globals, [&](const auto& placed) { return !reached.contains(placed.first); });
        numberBlocks(*module, kernels_.blocks);
        function.setName(bodyName);

        keepOnly(*module, reached);
        annotate(function);
        keepOnlyLines(*module);
        prepareUserCode(*module);
        lowerPrintf(*module);
        linkBuiltins(*module);
        if (kernel.requiredSubGroupSize != 0)
            bindSubGroupSize(*module, kernel.requiredSubGroupSize);
        lowerEnqueuer(*module, kernel);
        lowerLocals(*module, locals);
        lowerGlobals(globals);
        lowerOpaqueTypes(*module);
        addEntryPoint(*module->getFunction(bodyName), kernel);
        useCCallingConvention(*module);
    });
    return module;
}

} // namespace weft::compiler
