#include "compiler/debug/debug_info.hpp"

#include "compiler/optimize/primitives.hpp"
#include "support/debugging.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {
using namespace llvm;
namespace {

/// `void (ptr storage, i1 indirect)`; the call's metadata of the same name is the variable.
constexpr StringLiteral variableMarker = "weft.variable";
constexpr StringLiteral frameMarker = "weft.frame";
constexpr StringLiteral frameList = "weft.frame.variables";
constexpr StringLiteral kernelBodyPrefix = "__clang_ocl_kern_imp_";

bool isCallTo(const Instruction& instruction, StringRef prefix) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && call->getCalledOperand()->getName().starts_with(prefix);
}

bool isWrapper(const Function& function) {
    return function.getCallingConv() == CallingConv::SPIR_KERNEL &&
           any_of(instructions(function), [](const Instruction& each) { return isCallTo(each, kernelBodyPrefix); });
}

class Pinner {
public:
    explicit Pinner(Function& function)
        : function_(function), module_(*function.getParent()), subprogram_(*function.getSubprogram()),
          builder_(function.getContext()), describer_(module_, false, subprogram_.getUnit()) {
        builder_.SetInsertPointPastAllocas(&function);
        builder_.SetCurrentDebugLocation({});
    }

    void run() {
        SmallVector<DbgVariableRecord*> declarations;
        SetVector<Value*> operands;
        for (Instruction& instruction : instructions(function_)) {
            for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange()))
                if (record.isDbgDeclare() && isa_and_present<AllocaInst, Argument>(record.getAddress()))
                    declarations.push_back(&record);
            for (Value* operand : instruction.operand_values())
                if (isa<Constant>(operand) && operand->getType()->isPointerTy())
                    operands.insert(getUnderlyingObject(operand));
            keepAccess(instruction);
        }
        for (DbgVariableRecord* record : declarations)
            pin(record->getAddress(), record->getVariable());
        for (Value* operand : operands)
            if (auto* variable = dyn_cast<GlobalVariable>(operand))
                alias(*variable);
        addIds("weft_global_id", "_Z13get_global_idj");
        addIds("weft_local_id", "_Z12get_local_idj");
        addIds("weft_group_id", "_Z12get_group_idj");
    }

private:
    /// So a debugger may also change a variable.
    static void keepAccess(Instruction& instruction) {
        const Value* pointer = getLoadStorePointerOperand(&instruction);
        if (!pointer || !isa<AllocaInst>(getUnderlyingObject(pointer)))
            return;
        if (auto* load = dyn_cast<LoadInst>(&instruction))
            load->setVolatile(true);
        else
            cast<StoreInst>(instruction).setVolatile(true);
    }

    AllocaInst* newStorage(Type* type) { return new AllocaInst(type, 0, "", function_.getEntryBlock().begin()); }

    void pin(Value* address, DILocalVariable* variable) {
        const bool indirect = !isa<AllocaInst>(address);
        if (indirect) {
            AllocaInst* holder = newStorage(address->getType());
            builder_.CreateStore(address, holder, /*isVolatile=*/true);
            address = holder;
        }
        const FunctionCallee marker = module_.getOrInsertFunction(variableMarker, builder_.getVoidTy(),
                                                                  builder_.getPtrTy(), builder_.getInt1Ty());
        CallInst* call = builder_.CreateCall(marker, {address, builder_.getInt1(indirect)});
        call->setMetadata(variableMarker, variable);
        call->setDebugLoc(DILocation::get(module_.getContext(), variable->getLine(), 0, variable->getScope()));
    }

    DILocalVariable* newVariable(StringRef name, DIType* type) {
        return describer_.createAutoVariable(&subprogram_, name, subprogram_.getFile(), subprogram_.getLine(), type);
    }

    /// Local and program-scope variables get their addresses at the launch, so each user describes them as its own.
    void alias(GlobalVariable& variable) {
        SmallVector<DIGlobalVariableExpression*, 1> descriptions;
        variable.getDebugInfo(descriptions);
        for (const DIGlobalVariableExpression* description : descriptions)
            if (const DIGlobalVariable* known = description->getVariable(); !known->getName().empty())
                pin(&variable, newVariable(known->getName(), known->getType()));
    }

    void addIds(StringRef name, StringRef builtin) {
        Type* size = builder_.getInt64Ty();
        AllocaInst* ids = newStorage(ArrayType::get(size, 3));
        const FunctionCallee callee = module_.getOrInsertFunction(builtin, size, builder_.getInt32Ty());
        for (unsigned d = 0; d < 3; ++d)
            builder_.CreateStore(builder_.CreateCall(callee, builder_.getInt32(d)),
                                 builder_.CreateConstGEP1_32(size, ids, d), /*isVolatile=*/true);
        DIType* element = describer_.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned);
        const DINodeArray extent = describer_.getOrCreateArray(describer_.getOrCreateSubrange(0, 3));
        pin(ids, newVariable(name, describer_.createArrayType(3 * 64, 64, element, extent)));
    }

    Function& function_;
    Module& module_;
    DISubprogram& subprogram_;
    IRBuilder<> builder_;
    DIBuilder describer_;
};

void announceFrame(Function& kernel, AllocaInst& frame) {
    IRBuilder<> builder(kernel.getContext());
    const FunctionCallee marker =
        kernel.getParent()->getOrInsertFunction(frameMarker, builder.getVoidTy(), builder.getPtrTy());
    builder.SetInsertPointPastAllocas(&kernel);
    builder.CreateCall(marker, &frame);
    for (Instruction& instruction : instructions(kernel)) {
        if (primitiveOf(instruction) == Primitive::Barrier) {
            builder.SetInsertPoint(instruction.getNextNode());
            builder.CreateCall(marker, &frame);
        }
    }
}

} // namespace

bool wantsVariables(const Module& program) {
    return any_of(program.debug_compile_units(), [](const DICompileUnit* unit) {
        return unit->getEmissionKind() == DICompileUnit::FullDebug &&
               (unit->getFlags().contains("-cl-opt-disable") || underDebugger());
    });
}

void pinVariables(Module& program) {
    for (Function& function : program)
        if (!function.isDeclaration() && function.getSubprogram() && !isWrapper(function))
            Pinner(function).run();
}

void keepOnlyLines(Module& program) {
    if (program.debug_compile_units().empty())
        return;
    for (DICompileUnit* unit : program.debug_compile_units())
        unit->replaceGlobalVariables({});
    for (GlobalVariable& variable : program.globals())
        variable.eraseMetadata(LLVMContext::MD_dbg);
    for (Function& function : program) {
        if (isWrapper(function))
            stripDebugInfo(function);
        if (DISubprogram* subprogram = function.getSubprogram(); subprogram && !function.isDeclaration())
            subprogram->replaceLinkageName(nullptr);
        for (Instruction& instruction : instructions(function))
            instruction.dropDbgRecords();
    }
}

void gatherVariables(Function& kernel) {
    Module& module = *kernel.getParent();
    Function* marker = module.getFunction(variableMarker);
    if (!marker)
        return;
    for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
        if (isa<LifetimeIntrinsic>(instruction))
            instruction.eraseFromParent();

    IRBuilder<> builder(&kernel.getEntryBlock().front());
    builder.SetCurrentDebugLocation({});
    AllocaInst& frame = *builder.CreateAlloca(builder.getInt8Ty());
    MapVector<AllocaInst*, std::uint64_t> offsets;
    std::uint64_t bytes = 0;
    for (User* user : make_early_inc_range(marker->users())) {
        auto& call = cast<CallInst>(*user);
        if (auto* storage = dyn_cast<AllocaInst>(call.getArgOperand(0)); storage && call.getFunction() == &kernel) {
            if (offsets.try_emplace(storage, alignTo(bytes, storage->getAlign())).second)
                bytes = offsets[storage] + *storage->getAllocationSize(module.getDataLayout());
            frame.setAlignment(std::max(frame.getAlign(), storage->getAlign()));
            module.getOrInsertNamedMetadata(frameList)->addOperand(
                MDNode::get(module.getContext(), {call.getMetadata(variableMarker), call.getDebugLoc().get(),
                                                  ValueAsMetadata::get(builder.getInt64(offsets[storage])),
                                                  ValueAsMetadata::get(call.getArgOperand(1))}));
        }
        call.eraseFromParent();
    }
    frame.setAllocatedType(ArrayType::get(builder.getInt8Ty(), bytes));
    builder.SetInsertPointPastAllocas(&kernel);
    for (const auto [storage, offset] : offsets) {
        storage->replaceAllUsesWith(builder.CreateInBoundsPtrAdd(&frame, builder.getInt64(offset)));
        storage->eraseFromParent();
    }
    announceFrame(kernel, frame);
}

Value* announcedFrame(const Instruction& instruction) {
    return isCallTo(instruction, frameMarker) ? instruction.getOperand(0) : nullptr;
}

std::vector<FrameVariable> frameVariables(const Module& module) {
    std::vector<FrameVariable> variables;
    if (const NamedMDNode* list = module.getNamedMetadata(frameList))
        for (const MDNode* entry : list->operands())
            variables.push_back({.variable = cast<DILocalVariable>(entry->getOperand(0)),
                                 .location = cast<DILocation>(entry->getOperand(1)),
                                 .offset = mdconst::extract<ConstantInt>(entry->getOperand(2))->getZExtValue(),
                                 .indirect = mdconst::extract<ConstantInt>(entry->getOperand(3))->isOne()});
    return variables;
}

} // namespace weft::compiler
