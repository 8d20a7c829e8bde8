// The widener's entry point, and the small tools that all its parts use.
#include "compiler/tile/widener.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace weft::compiler {
using namespace llvm;
namespace {

Function& declareWide(Function& body) {
    LLVMContext& context = body.getContext();
    SmallVector<Type*> parameters(body.getFunctionType()->params());
    parameters.push_back(Type::getInt32Ty(context));
    Function& wide = *Function::Create(FunctionType::get(Type::getInt1Ty(context), parameters, false),
                                       GlobalValue::InternalLinkage, body.getName() + ".tile", body.getParent());
    wide.setAttributes(body.getAttributes());
    for (Argument& argument : body.args())
        wide.getArg(argument.getArgNo())->setName(argument.getName());
    return wide;
}

bool isPlain(const Type* type) {
    return !type->isAggregateType() && !type->isTargetExtTy();
}

/// LLVM's promotion walks all the blocks below each variable's stores, which is quadratic in a long function. A
/// variable is set shortly before it is read, so there it is quicker to search back from the loads.
void promote(Function& function, ArrayRef<AllocaInst*> variables) {
    constexpr std::size_t manyBlocks = 1'000;
    if (function.size() <= manyBlocks) {
        DominatorTree dominators(function);
        return PromoteMemToReg(variables, dominators);
    }
    for (AllocaInst* variable : variables) {
        const auto accesses = to_vector(map_range(variable->users(), CastTo<Instruction>));
        SSAUpdater updater;
        LoadAndStorePromoter(accesses, updater).run(accesses);
        variable->eraseFromParent();
    }
}

} // namespace

bool canWiden(const Function& body) {
    return all_of(instructions(body), [](const Instruction& instruction) {
        if (isa<AllocaInst>(instruction))
            return false;
        if (const auto* field = dyn_cast<ExtractValueInst>(&instruction))
            return field->getNumIndices() == 1 && isPlain(field->getType());
        const auto* fields = dyn_cast<StructType>(instruction.getType());
        const bool makesFields =
            fields && isa<CallInst, AtomicCmpXchgInst>(instruction) && all_of(fields->elements(), isPlain);
        return (makesFields || isPlain(instruction.getType())) &&
               all_of(instruction.operands(), [](const Value* operand) { return isPlain(operand->getType()); });
    });
}

Function& widen(const Shapes& shapes, const Machine& machine) {
    return Widener(shapes, machine).run();
}

Widener::Widener(const Shapes& shapes, const Machine& machine)
    : shapes_(shapes), tree_(shapes.tree()), machine_(machine), layout_(tree_.function().getDataLayout()),
      width_(shapes.tiling().tile.width), rows_(shapes.tiling().tile.rows), wide_(declareWide(tree_.function())),
      builder_(wide_.getContext()) {}

Function& Widener::run() {
    builder_.SetInsertPoint(newBlock("tile"));
    const Tiling& tiling = shapes_.tiling();
    for (const Argument& argument : tree_.function().args()) {
        Value* own = wide_.getArg(argument.getArgNo());
        Rows rows = {{.first = own}};
        for (unsigned row = 1; shapes_.of(&argument).byRow && row < rows_; ++row)
            rows.push_back({.first = builder_.CreateAdd(own, ConstantInt::get(own->getType(), row), "", true, true)});
        values_[&argument] = rows;
    }
    testAssumptions();

    Mask mask;
    if (tiling.partial)
        mask = {builder_.CreateICmpSLT(steps(builder_.getInt32Ty(), 1), splat(wide_.getArg(wide_.arg_size() - 1)))};
    emit(tree_.root(), mask);
    builder_.CreateRet(builder_.getTrue());

    removeUnreachableBlocks(wide_);
    promote(wide_, variables_);
    return wide_;
}

Type* Widener::wideType(Type* type) const {
    if (auto* fields = dyn_cast<StructType>(type))
        return StructType::get(type->getContext(),
                               to_vector(map_range(fields->elements(), [&](Type* field) { return wideType(field); })));
    return FixedVectorType::get(type->getScalarType(), width_ * componentsOf(type));
}

Widener::Row Widener::rowOf(const Value* value, unsigned row) const {
    const auto found = values_.find(value);
    if (found == values_.end())
        return {.first = const_cast<Value*>(value)};
    return found->second[found->second.size() > 1 ? row : 0];
}

Value* Widener::holdsOf(const Value* value, unsigned row) {
    return shapes_.of(value).exact() ? nullptr : rowOf(value, row).holds;
}

Value* Widener::lanesOf(const Value* value, unsigned row) {
    const Shape shape = shapes_.of(value);
    const Row own = rowOf(value, row);
    if (!shape.exact())
        return own.lanes;
    if (shape.stride == 0)
        return splat(own.first);
    if (value->getType()->isPointerTy())
        return builder_.CreatePtrAdd(own.first, steps(builder_.getInt64Ty(), shape.stride));
    return builder_.CreateAdd(splat(own.first), steps(value->getType(), shape.stride));
}

Value* Widener::splat(Value* value) {
    if (!value->getType()->isVectorTy())
        return builder_.CreateVectorSplat(width_, value);
    const unsigned components = componentsOf(value->getType());
    SmallVector<int> repeated;
    for (unsigned element = 0; element < width_ * components; ++element)
        repeated.push_back(element % components);
    return builder_.CreateShuffleVector(value, repeated);
}

Constant* Widener::steps(Type* type, std::int64_t stride) const {
    SmallVector<Constant*> elements;
    for (std::uint64_t lane = 0; lane < width_; ++lane)
        elements.push_back(ConstantInt::get(type, APInt(64, lane * stride).trunc(type->getIntegerBitWidth())));
    return ConstantVector::get(elements);
}

Value* Widener::spread(Value* mask, Type* type) {
    const unsigned components = componentsOf(type);
    return components == 1 ? mask : builder_.CreateShuffleVector(mask, createReplicatedMask(components, width_));
}

Value* Widener::lanesNeeding(const Mask& mask, bool byRow, unsigned row) {
    if (mask.empty())
        return nullptr;
    return byRow && mask.size() > 1 ? mask[row] : builder_.CreateOr(mask);
}

Value* Widener::activeLanes(const Instruction& instruction, unsigned row) {
    return lanesNeeding(mask_, shapes_.of(&instruction).byRow, row);
}

Value* Widener::any(Value* mask) {
    return builder_.CreateIsNotNull(builder_.CreateBitCast(mask, builder_.getIntNTy(width_)));
}

Value* Widener::all(Value* mask) {
    if (!mask)
        return nullptr;
    Type* bits = builder_.getIntNTy(width_);
    return builder_.CreateICmpEQ(builder_.CreateBitCast(mask, bits), Constant::getAllOnesValue(bits));
}

Value* Widener::both(Value* a, Value* b) {
    return a && b ? builder_.CreateLogicalAnd(a, b) : a ? a : b;
}

Instruction* Widener::copyWith(const Instruction& instruction, function_ref<Value*(const Value*)> operandFor) {
    // A fresh copy counts as a user of the originals, which would mislead whatever `operandFor` asks about them.
    const auto operands = to_vector(map_range(instruction.operand_values(), operandFor));
    Instruction* copy = instruction.clone();
    for (const auto [use, operand] : zip_equal(copy->operands(), operands))
        use.set(operand);
    const bool idle = speculating_ || !mask_.empty();
    if (idle && copy->isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction)) {
        // guardDivisions() has made sure that no active work-item divides by 0 or, if signed, by -1.
        Value* divisor = builder_.CreateFreeze(copy->getOperand(1));
        Constant* one = ConstantInt::get(divisor->getType(), 1);
        const bool isSigned = copy->getOpcode() == Instruction::SDiv || copy->getOpcode() == Instruction::SRem;
        Value* traps = builder_.CreateICmpULE(isSigned ? builder_.CreateAdd(divisor, one) : divisor, one);
        copy->setOperand(1, builder_.CreateSelect(traps, one, divisor));
    }
    return builder_.Insert(copy, instruction.getName());
}

Value* Widener::branchOn(Value* usual, function_ref<Value*()> then, function_ref<Value*()> otherwise) {
    if (!usual)
        return then();
    BasicBlock* usualBlock = newBlock("usual");
    BasicBlock* rareBlock = newBlock("rare");
    BasicBlock* joined = newBlock("joined");
    builder_.CreateCondBr(usual, usualBlock, rareBlock, MDBuilder(builder_.getContext()).createBranchWeights(15, 1));

    const auto emitArm = [&](BasicBlock*& block, function_ref<Value*()> arm) {
        builder_.SetInsertPoint(block);
        Value* result = arm();
        block = builder_.CreateBr(joined)->getParent();
        return result;
    };
    Value* usualResult = emitArm(usualBlock, then);
    Value* rareResult = emitArm(rareBlock, otherwise);
    builder_.SetInsertPoint(joined);
    if (!usualResult)
        return nullptr;
    PHINode* result = builder_.CreatePHI(usualResult->getType(), 2);
    result->addIncoming(usualResult, usualBlock);
    result->addIncoming(rareResult, rareBlock);
    return result;
}

BasicBlock* Widener::newBlock(const Twine& name) {
    return BasicBlock::Create(builder_.getContext(), name, &wide_);
}

AllocaInst* Widener::newTemporary(Type* type) {
    AllocaInst*& slot = temporaries_[{type, temporariesInUse_++}];
    if (!slot)
        slot = new AllocaInst(type, 0, nullptr, Align(64), "lanes", wide_.getEntryBlock().begin());
    return slot;
}

} // namespace weft::compiler
