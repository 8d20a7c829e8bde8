#include "compiler/check/markers.hpp"

#include "compiler/check/check.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/program/reach.hpp"
#include "support/digest.hpp"

#include <fmt/format.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler::check {
using namespace llvm;
namespace {

/// Followed by an address space's number.
constexpr StringLiteral objectMarker = "weft.object.";
constexpr StringLiteral barrierMarker = "weft.unfenced";
constexpr StringLiteral naturalTag = "weft.natural";
constexpr unsigned localMemoryFence = 1;

const CallInst* callTo(const Value& value, StringRef prefix) {
    const auto* call = dyn_cast<CallInst>(&value);
    return call && call->getCalledOperand()->getName().starts_with(prefix) ? call : nullptr;
}

bool holds(const Type* type, bool (Type::*kind)() const) {
    return (type->*kind)() || any_of(type->subtypes(), [&](const Type* part) { return holds(part, kind); });
}

/// A struct of pointers is better left to SROA, since a pointer that stays in memory forgets its object.
bool isWorthMarking(const Type* type) {
    return holds(type, &Type::isArrayTy) || !(holds(type, &Type::isPointerTy) || holds(type, &Type::isTargetExtTy));
}

StringRef declaredName(Value& address) {
    if (const auto* variable = dyn_cast<GlobalVariable>(&address)) {
        const auto* description = cast_or_null<DIGlobalVariableExpression>(variable->getMetadata(LLVMContext::MD_dbg));
        return description ? description->getVariable()->getName() : variable->getName();
    }
    const auto declarations = findDVRDeclares(&address);
    return declarations.empty() ? "" : declarations.front()->getVariable()->getName();
}

Object describe(const Value& address, StringRef kind, StringRef name) {
    const unsigned space = address.getType()->getPointerAddressSpace();
    const char* memory = std::array{"private", "global", "constant", "local", "generic"}.at(space);
    return {.name = name.empty() ? fmt::format("an unnamed {} {}", memory, kind.str())
                                 : fmt::format("the {} {} '{}'", memory, kind.str(), name.str()),
            .local = space == LocalSpace,
            .constant = space == ConstantSpace};
}

class Marker {
public:
    explicit Marker(Table& table) : table_(table) {}

    void markArguments(Function& kernel, const KernelInfo& info) {
        for (const auto [parameter, argument] : zip(kernel.args(), info.arguments)) {
            if (argument.kind != ArgumentKind::Buffer && argument.kind != ArgumentKind::Local)
                continue;
            Object object = describe(parameter, "argument", argument.name);
            if (argument.name.empty())
                object.name = fmt::format("argument {}", parameter.getArgNo());
            object.argument = parameter.getArgNo();
            mark(parameter, add(std::move(object)), kernel);
        }
    }

    void markGlobal(GlobalVariable& variable) {
        const unsigned object = addVariable(variable, variable.getValueType(), variable.getDataLayout());
        convertUsersOfConstantsToInstructions({&variable});
        SetVector<Function*> users;
        for (User* user : variable.users())
            if (auto* instruction = dyn_cast<Instruction>(user))
                users.insert(instruction->getFunction());
        for (Function* user : users)
            mark(variable, object, *user);
    }

    void markPrivates(Function& function) {
        const DataLayout& layout = function.getDataLayout();
        for (Argument& parameter : function.args())
            if (parameter.hasByValAttr() && isWorthMarking(parameter.getParamByValType()))
                mark(parameter, addVariable(parameter, parameter.getParamByValType(), layout), function);
        for (Instruction* instruction : to_vector(make_pointer_range(function.getEntryBlock())))
            if (auto* slot = dyn_cast<AllocaInst>(instruction); slot && !slot->isArrayAllocation() &&
                                                                !isAllocaPromotable(slot) &&
                                                                isWorthMarking(slot->getAllocatedType()))
                mark(*slot, addVariable(*slot, slot->getAllocatedType(), layout), function);
    }

private:
    unsigned add(Object object) {
        table_.objects.push_back(std::move(object));
        return table_.objects.size() - 1;
    }

    unsigned addVariable(Value& address, Type* type, const DataLayout& layout) {
        Object object = describe(address, "variable", declaredName(address));
        object.bytes = layout.getTypeAllocSize(type);
        return add(std::move(object));
    }

    static void mark(Value& address, unsigned object, Function& function) {
        IRBuilder<> builder(function.getContext());
        builder.SetInsertPointPastAllocas(&function);
        if (auto* slot = dyn_cast<Instruction>(&address); slot && !slot->comesBefore(&*builder.GetInsertPoint()))
            builder.SetInsertPoint(slot->getNextNode());
        Type* type = address.getType();
        FunctionCallee marker = function.getParent()->getOrInsertFunction(
            (objectMarker + Twine(type->getPointerAddressSpace())).str(), type, type, builder.getInt32Ty());
        auto* declaration = cast<Function>(marker.getCallee());
        declaration->setDoesNotAccessMemory();
        declaration->setDoesNotThrow();
        declaration->setWillReturn();
        CallInst* call = builder.CreateCall(marker, {&address, builder.getInt32(object)});
        address.replaceUsesWithIf(call, [&](const Use& use) {
            const auto* user = dyn_cast<Instruction>(use.getUser());
            return user && user != call && user->getFunction() == &function && !isa<LifetimeIntrinsic>(user);
        });
    }

    Table& table_;
};

/// Weft's barriers order all memory, but a kernel may count only on what it asks for.
void markBarriers(Function& barrier) {
    for (User* user : barrier.users()) {
        IRBuilder<> builder(cast<CallInst>(user));
        const FunctionCallee marker =
            barrier.getParent()->getOrInsertFunction(barrierMarker, builder.getVoidTy(), builder.getInt1Ty());
        builder.CreateCall(marker, builder.CreateIsNull(builder.CreateAnd(user->getOperand(0), localMemoryFence)));
    }
}

bool isPacked(const Type* type) {
    return (type->isStructTy() && cast<StructType>(type)->isPacked()) || any_of(type->subtypes(), isPacked);
}

bool isInUnpackedVariable(const Value* pointer) {
    for (pointer = pointer->stripPointerCasts(); const auto* step = dyn_cast<GEPOperator>(pointer);
         pointer = step->getPointerOperand()->stripPointerCasts())
        if (isPacked(step->getSourceElementType()))
            return false;
    if (const auto* variable = dyn_cast<GlobalVariable>(pointer))
        return !isPacked(variable->getValueType());
    return isa<AllocaInst>(pointer) && !isPacked(cast<AllocaInst>(pointer)->getAllocatedType());
}

/// Where Clang sees the variable behind a cast, it forgives a misaligned access. Only a packed struct or a typedef with
/// an alignment of its own gives the source that right.
void markNaturalAccesses(Module& module) {
    DebugInfoFinder finder;
    finder.processModule(module);
    const auto setsAlignment = [](const DIType* type) {
        return type->getTag() == dwarf::DW_TAG_typedef && type->getAlignInBits() != 0;
    };
    if (finder.type_count() == 0 || any_of(finder.types(), setsAlignment))
        return;
    for (Function& function : module)
        for (Instruction& access : instructions(function))
            if (const Value* pointer = getLoadStorePointerOperand(&access); pointer && isInUnpackedVariable(pointer))
                access.setMetadata(naturalTag, MDNode::get(module.getContext(), {}));
}

/// printf's lowering must see its format.
bool isFormat(const GlobalVariable& variable) {
    return all_of(variable.users(), [](const User* user) { return callTo(*user, "printf") != nullptr; });
}

} // namespace

Table markObjects(Function& kernel, const KernelInfo& info, std::string_view program) {
    Table table{.kernel = info.name, .program = digest(program), .objects = {}, .sites = {Site{}}};
    table.objects = {{.name = "memory that is no argument or variable", .bytes = Object::none},
                     {.name = "a null pointer"},
                     {.name = "local memory", .local = true}};
    Module& module = *kernel.getParent();
    markNaturalAccesses(module);
    Marker marker(table);
    marker.markArguments(kernel, info);
    for (GlobalVariable& variable : module.globals())
        if (!isFormat(variable) && variable.getValueType()->isSized())
            marker.markGlobal(variable);
    for (Function& function : module) {
        if (!function.isDeclaration()) {
            // A pointer's object is known only within one function.
            function.addFnAttr(mustInline);
            marker.markPrivates(function);
        } else if (is_contained({"barrier", "work_group_barrier"}, sourceName(function))) {
            markBarriers(function);
        }
    }
    return table;
}

std::optional<unsigned> markedObject(const Value& value) {
    const CallInst* call = callTo(value, objectMarker);
    return call ? std::optional<unsigned>(cast<ConstantInt>(call->getArgOperand(1))->getZExtValue()) : std::nullopt;
}

bool markedNatural(const Instruction& access) {
    return access.hasMetadata(naturalTag);
}

Value* markedUnfenced(const Value& value) {
    const CallInst* call = callTo(value, barrierMarker);
    return call ? call->getArgOperand(0) : nullptr;
}

} // namespace weft::compiler::check
