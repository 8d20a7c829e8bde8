#include "compiler/program/variables.hpp"

#include "builtins/abi.h"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/calls.hpp"
#include "support/error.hpp"

#include <llvm/IR/ReplaceConstant.h>

#include <cstring>

namespace weft::compiler {
namespace {

using namespace llvm;

/// Constants are part of the machine code, which the compiler holds in several copies.
constexpr std::uint64_t maxConstantBytes = std::uint64_t{256} << 20;
constexpr Align launchAlignment = Align::Constant<128>();

Align alignmentOf(const GlobalVariable& variable) {
    return variable.getDataLayout().getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType());
}

/// Gives `variable` the next place after `end`, and moves `end` past it.
std::uint64_t append(const GlobalVariable& variable, std::uint64_t& end) {
    const std::uint64_t offset = alignTo(end, alignmentOf(variable));
    end = offset + variable.getDataLayout().getTypeAllocSize(variable.getValueType());
    require(end < std::uint64_t{1} << 48, CL_BUILD_PROGRAM_FAILURE, "error: the variable '{}' is too large",
            variable.getName().str());
    return offset;
}

bool needsScratch(const GlobalValue* global) {
    const auto* function = dyn_cast<Function>(global);
    const StringRef name = function != nullptr && function->isDeclaration() ? sourceName(*function) : "";
    return (name.starts_with("work_group_") && name != "work_group_barrier") ||
           name.starts_with("__work_group_reserve_");
}

Value* callPrimitive(IRBuilder<>& builder, StringRef name, unsigned resultSpace) {
    FunctionCallee primitive =
        builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, builder.getPtrTy(resultSpace));
    auto* function = cast<Function>(primitive.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return builder.CreateCall(primitive);
}

/// Computes each variable's address once at the start of each function that uses it.
void replaceVariables(const Placements& variables, function_ref<Value*(IRBuilder<>&, std::uint64_t)> addressAt) {
    for (const auto& [variable, offset] : variables)
        variable->setInitializer(nullptr);
    for (const auto& [variable, offset] : variables) {
        variable->removeDeadConstantUsers();
        convertUsersOfConstantsToInstructions({variable});
        DenseMap<Function*, Value*> addresses;
        for (Use& use : make_early_inc_range(variable->uses())) {
            Function* function = cast<Instruction>(use.getUser())->getFunction();
            Value*& address = addresses[function];
            if (address == nullptr) {
                IRBuilder<> builder(function->getContext());
                builder.SetInsertPointPastAllocas(function);
                address = builder.CreateAddrSpaceCast(addressAt(builder, offset), variable->getType());
            }
            use.set(address);
        }
        variable->eraseFromParent();
    }
}

class ConstantWriter {
public:
    ConstantWriter(const DataLayout& layout, const Placements& variables, std::uint64_t address)
        : layout_(layout), offsets_(variables.begin(), variables.end()), address_(address) {}

    /// `out` starts as zeros.
    void write(Constant& constant, std::byte* out) const {
        Type* type = constant.getType();
        if (constant.isNullValue() || isa<UndefValue>(constant))
            return;
        if (const auto* data = dyn_cast<ConstantDataSequential>(&constant)) {
            std::memcpy(out, data->getRawDataValues().data(), data->getRawDataValues().size());
        } else if (type->isAggregateType() || type->isVectorTy()) {
            auto* record = dyn_cast<StructType>(type);
            for (unsigned index = 0; Constant* element = constant.getAggregateElement(index); ++index)
                write(*element, out + (record != nullptr ? layout_.getStructLayout(record)->getElementOffset(index)
                                                         : index * layout_.getTypeAllocSize(element->getType())));
        } else {
            const std::uint64_t bits = evaluate(constant);
            std::memcpy(out, &bits, std::min<std::size_t>(layout_.getTypeStoreSize(type), sizeof bits));
        }
    }

private:
    std::uint64_t evaluate(Constant& constant) const {
        if (constant.isNullValue() || isa<Function, UndefValue>(constant))
            return 0;
        if (const auto* integer = dyn_cast<ConstantInt>(&constant))
            return integer->getLimitedValue();
        if (const auto* real = dyn_cast<ConstantFP>(&constant))
            return real->getValue().bitcastToAPInt().getLimitedValue();
        if (auto* variable = dyn_cast<GlobalVariable>(&constant); offsets_.contains(variable))
            return address_ + offsets_.at(variable);
        if (auto* expression = dyn_cast<ConstantExpr>(&constant)) {
            const std::uint64_t first = evaluate(*expression->getOperand(0));
            APInt offset(64, 0);
            if (auto* step = dyn_cast<GEPOperator>(expression); step && step->accumulateConstantOffset(layout_, offset))
                return first + offset.getZExtValue();
            if (expression->isCast())
                return first;
            if (expression->getOpcode() == Instruction::Add)
                return first + evaluate(*expression->getOperand(1));
            if (expression->getOpcode() == Instruction::Sub)
                return first - evaluate(*expression->getOperand(1));
        }
        fail(CL_BUILD_PROGRAM_FAILURE, "error: a program-scope variable's initialiser is undefined or not constant");
    }

    const DataLayout& layout_;
    DenseMap<GlobalVariable*, std::uint64_t> offsets_;
    std::uint64_t address_;
};

} // namespace

LocalLayout layOutLocals(const GlobalSet& reached) {
    std::vector<GlobalVariable*> variables;
    for (GlobalValue* global : reached)
        if (auto* variable = dyn_cast<GlobalVariable>(global); variable && variable->getAddressSpace() == LocalSpace)
            variables.push_back(variable);
    std::ranges::sort(variables, std::greater(), [](auto* variable) { return alignmentOf(*variable).value(); });

    LocalLayout layout;
    for (GlobalVariable* variable : variables)
        layout.variables.emplace_back(variable, append(*variable, layout.bytes));
    if (any_of(reached, needsScratch)) {
        layout.scratch = alignTo(layout.bytes, alignof(WeftGroupScratch));
        layout.bytes = layout.scratch + sizeof(WeftGroupScratch);
    }
    return layout;
}

GlobalsLayout layOutGlobals(Module& module) {
    GlobalSet placed;
    DenseMap<GlobalValue*, SmallVector<GlobalValue*, 2>> neighbours;
    for (GlobalVariable& variable : module.globals()) {
        if (!variable.hasInitializer() || variable.getAddressSpace() == LocalSpace || variable.hasAppendingLinkage())
            continue;
        if (!variable.isConstant() && variable.getAddressSpace() != ConstantSpace)
            placed.insert(&variable);
        require(placed.contains(&variable) ||
                    module.getDataLayout().getTypeAllocSize(variable.getValueType()) <= maxConstantBytes,
                CL_BUILD_PROGRAM_FAILURE, "error: the constant '{}' is past the limit of {} bytes",
                variable.getName().str(), maxConstantBytes);
        for (GlobalValue* target : mentionedBy(*variable.getInitializer())) {
            if (!isa<GlobalVariable>(target))
                continue;
            require(!target->isDeclaration(), CL_BUILD_PROGRAM_FAILURE,
                    "error: '{}' points to '{}', which is undefined", variable.getName().str(),
                    target->getName().str());
            neighbours[&variable].push_back(target);
            neighbours[target].push_back(&variable);
        }
    }
    for (std::size_t index = 0; index < placed.size(); ++index)
        placed.insert_range(neighbours[placed[index]]);

    GlobalsLayout layout;
    for (GlobalVariable& variable : module.globals())
        layout.offsets.push_back(placed.contains(&variable) ? std::optional(append(variable, layout.bytes))
                                                            : std::nullopt);
    return layout;
}

Placements placedGlobals(Module& module, const GlobalsLayout& layout) {
    Placements variables;
    for (const auto& [variable, offset] : zip(module.globals(), layout.offsets))
        if (offset)
            variables.emplace_back(&variable, *offset);
    return variables;
}

std::vector<std::byte> initialContents(Module& module, const GlobalsLayout& layout, std::uint64_t address) {
    std::vector<std::byte> contents(layout.bytes);
    const Placements variables = placedGlobals(module, layout);
    const ConstantWriter writer(module.getDataLayout(), variables, address);
    for (const auto& [variable, offset] : variables)
        writer.write(*variable->getInitializer(), contents.data() + offset);
    return contents;
}

void lowerLocals(Module& module, const LocalLayout& layout) {
    const auto addressAt = [](IRBuilder<>& builder, std::uint64_t offset) {
        return localAddress(builder, builder.getInt64(offset));
    };
    replaceVariables(layout.variables, addressAt);
    replaceCalls(module.getFunction("__weft_group_scratch"), [&](CallInst& call) {
        IRBuilder<> builder(&call);
        return addressAt(builder, layout.scratch);
    });
}

void lowerGlobals(const Placements& variables) {
    replaceVariables(variables, [](IRBuilder<>& builder, std::uint64_t offset) {
        Value* base = loadFromLaunch(builder, builder.getPtrTy(GlobalSpace), offsetof(WeftLaunch, globals));
        return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
    });
}

Value* launchAddress(IRBuilder<>& builder, std::uint64_t offset) {
    return builder.CreateInBoundsPtrAdd(callPrimitive(builder, "__weft_launch", ConstantSpace),
                                        builder.getInt64(offset));
}

Value* localAddress(IRBuilder<>& builder, Value* offset) {
    return builder.CreateInBoundsPtrAdd(callPrimitive(builder, "__weft_local_memory", LocalSpace),
                                        builder.CreateZExt(offset, builder.getInt64Ty()));
}

Value* loadFromLaunch(IRBuilder<>& builder, Type* type, std::uint64_t offset) {
    LoadInst* load =
        builder.CreateAlignedLoad(type, launchAddress(builder, offset), commonAlignment(launchAlignment, offset));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
    return load;
}

} // namespace weft::compiler
