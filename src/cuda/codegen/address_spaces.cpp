#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

// Global and local memory have the same numbers on both targets.
constexpr unsigned ptxGenericSpace = 0;

bool pointsInto(const Value& value, unsigned space) {
    return value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == space;
}

/// Says what is known about constant memory before its address space is lost.
void markConstantMemory(Function& function, const Value* launchBlock) {
    for (Instruction& instruction : instructions(function)) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (!load || load->getPointerAddressSpace() != ConstantSpace || !load->isSimple())
            continue;
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(function.getContext(), {}));
        if (pointsInto(*load, ConstantSpace) && getUnderlyingObject(load->getPointerOperand()) == launchBlock) {
            Type* constantPointer = load->getType();
            Type* globalPointer = PointerType::get(function.getContext(), GlobalSpace);
            auto* cast = new AddrSpaceCastInst(PoisonValue::get(globalPointer), constantPointer, "",
                                               std::next(load->getIterator()));
            load->replaceAllUsesWith(cast);
            load->mutateType(globalPointer);
            cast->setOperand(0, load);
        }
    }
}

bool mayBeNull(const Value& pointer) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
    return !all_of(objects, IsaPred<GlobalVariable>);
}

/// The GPU converts between local and generic addresses by adding a base, which would make null a valid pointer.
void preserveNull(AddrSpaceCastInst& cast) {
    Value* pointer = cast.getPointerOperand();
    if (!(pointsInto(cast, LocalSpace) || pointsInto(*pointer, LocalSpace)) || !mayBeNull(*pointer))
        return;
    IRBuilder<> builder(cast.getNextNode());
    auto* guarded = builder.Insert(
        SelectInst::Create(builder.CreateIsNull(pointer), Constant::getNullValue(cast.getType()), &cast));
    cast.replaceUsesWithIf(guarded, [&](const Use& use) { return use.getUser() != guarded; });
}

class Retargeter final : ValueMapTypeRemapper, ValueMaterializer {
public:
    explicit Retargeter(Module& module) : module_(module) {}

    void run() {
        SmallVector<std::pair<GlobalVariable*, GlobalVariable*>> variables;
        for (GlobalVariable* variable : to_vector(make_pointer_range(module_.globals())))
            if (variable->hasInitializer() && variable->getAddressSpace() != LocalSpace)
                variables.emplace_back(variable, &moveToGlobalMemory(*variable));
        SmallVector<GlobalValue*> replaced;
        for (Function* function : to_vector(make_pointer_range(module_.functions())))
            if (redeclare(*function))
                replaced.push_back(function);

        for (auto [old, moved] : variables) {
            moved->setInitializer(mapper().mapConstant(*old->getInitializer()));
            old->setInitializer(nullptr);
            replaced.push_back(old);
        }
        for (Function& function : module_)
            rewrite(function);
        map_.clear();
        for (GlobalValue* old : replaced) {
            old->removeDeadConstantUsers();
            old->eraseFromParent();
        }
    }

private:
    ValueMapper mapper() { return {map_, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, this, this}; }

    Type* remapType(Type* type) override {
        if (Type* known = types_.lookup(type))
            return known;
        Type* mapped = mapType(type);
        return types_[type] = mapped;
    }

    Type* mapType(Type* type) {
        if (type->isPointerTy()) {
            const unsigned space = type->getPointerAddressSpace();
            return space == GlobalSpace || space == LocalSpace ? type
                                                               : PointerType::get(type->getContext(), ptxGenericSpace);
        }
        const SmallVector<Type*> parts = map_to_vector(type->subtypes(), [&](Type* part) { return remapType(part); });
        if (equal(parts, type->subtypes()))
            return type;
        if (const auto* function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        if (const auto* vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector->getElementCount());
        if (type->isArrayTy())
            return ArrayType::get(parts[0], type->getArrayNumElements());
        return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
    }

    /// Constant casts, which may now be between equal types.
    Value* materialize(Value* value) override {
        auto* expression = dyn_cast<ConstantExpr>(value);
        if (!expression || expression->getOpcode() != Instruction::AddrSpaceCast)
            return nullptr;
        Constant* pointer = mapper().mapConstant(*expression->getOperand(0));
        Type* type = remapType(expression->getType());
        return pointer->isNullValue() ? Constant::getNullValue(type) : ConstantExpr::getPointerCast(pointer, type);
    }

    GlobalVariable& moveToGlobalMemory(GlobalVariable& old) {
        // PTX allows fewer characters in names than LLVM does.
        auto* moved = new GlobalVariable(module_, remapType(old.getValueType()), /*isConstant=*/true,
                                         GlobalValue::InternalLinkage, nullptr, "weft_constant", nullptr,
                                         GlobalValue::NotThreadLocal, GlobalSpace);
        moved->setAlignment(old.getAlign());
        map_[&old] = ConstantExpr::getPointerCast(moved, remapType(old.getType()));
        return *moved;
    }

    bool redeclare(Function& old) {
        auto* type = cast<FunctionType>(remapType(old.getFunctionType()));
        if (type == old.getFunctionType())
            return false;
        // An intrinsic is recognised only by the name that it is created with.
        const std::string name = old.getName().str();
        old.setName("");
        Function* function = Function::Create(type, old.getLinkage(), name, module_);
        function->copyAttributesFrom(&old);
        function->splice(function->end(), &old);
        for (auto [from, to] : zip_equal(old.args(), function->args()))
            map_[&from] = &to;
        if (const auto renamed = Intrinsic::remangleIntrinsicFunction(function)) {
            function->eraseFromParent();
            function = *renamed;
        }
        map_[&old] = function;
        return true;
    }

    void rewrite(Function& function) {
        for (Instruction& instruction : instructions(function))
            mapper().remapInstruction(instruction);
        for (Instruction& instruction : make_early_inc_range(instructions(function))) {
            auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction);
            if (cast && cast->getSrcTy() == cast->getDestTy()) {
                cast->replaceAllUsesWith(cast->getPointerOperand());
                cast->eraseFromParent();
            } else if (cast) {
                preserveNull(*cast);
            }
        }
    }

    Module& module_;
    ValueToValueMapTy map_;
    DenseMap<Type*, Type*> types_;
};

} // namespace

void retargetAddressSpaces(Function& entry) {
    for (Function& function : *entry.getParent())
        markConstantMemory(function, entry.getArg(0));
    Retargeter(*entry.getParent()).run();
}

} // namespace weft::cuda
