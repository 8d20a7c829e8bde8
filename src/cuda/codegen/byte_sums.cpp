// Sums over the four bytes of two words, which the GPU has single instructions for. joinLoads() makes such words.
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::cuda {
using namespace llvm;
using namespace PatternMatch;
namespace {

struct Byte {
    Value* word = nullptr;
    unsigned index = 0;
    bool isSigned = false;
};

/// A byte of a word, perhaps extended.
std::optional<Byte> asByte(Value* value) {
    Byte byte{.isSigned = isa<SExtInst>(value)};
    if (isa<SExtInst, ZExtInst>(value))
        value = cast<User>(value)->getOperand(0);
    if (!value->getType()->isIntegerTy(8) || !match(value, m_Trunc(m_Value(byte.word))) ||
        !byte.word->getType()->isIntegerTy(32))
        return std::nullopt;
    Value* whole = nullptr;
    if (std::uint64_t shift = 0; match(byte.word, m_LShr(m_Value(whole), m_ConstantInt(shift))) && shift % 8 == 0) {
        byte.word = whole;
        byte.index = shift / 8;
    }
    return byte;
}

/// The two bytes whose unsigned distance `term` is.
bool matchDistance(Value* term, Value*& a, Value*& b) {
    Value* narrow = nullptr;
    if (match(term, m_ZExt(m_Value(narrow))))
        term = narrow;
    const auto wide = [](Value* byte) { return isa<ZExtInst>(byte); };
    if (match(term, m_Intrinsic<Intrinsic::abs>(m_Sub(m_Value(a), m_Value(b)))))
        return wide(a) && wide(b);
    const auto chosen = m_Select(m_SpecificICmp(CmpInst::ICMP_UGT, m_Value(a), m_Value(b)),
                                 m_Sub(m_Deferred(a), m_Deferred(b)), m_Sub(m_Deferred(b), m_Deferred(a)));
    const auto mirrored = m_Select(m_SpecificICmp(CmpInst::ICMP_ULT, m_Value(a), m_Value(b)),
                                   m_Sub(m_Deferred(b), m_Deferred(a)), m_Sub(m_Deferred(a), m_Deferred(b)));
    const auto ordered = m_Sub(m_UMax(m_Value(a), m_Value(b)), m_c_UMin(m_Deferred(a), m_Deferred(b)));
    return (match(term, chosen) || match(term, mirrored) || match(term, ordered)) && !isa<SExtInst>(a) &&
           !isa<SExtInst>(b);
}

/// Two words, and the instruction that combines them; not_intrinsic for the sum of distances.
using Operation = std::tuple<Value*, Value*, Intrinsic::ID>;

/// The operation that a term of a sum is a quarter of, and which quarter.
std::optional<std::pair<Operation, unsigned>> classify(Value* term) {
    Value* a = nullptr;
    Value* b = nullptr;
    const bool product = match(term, m_Mul(m_Value(a), m_Value(b)));
    if (!product && !matchDistance(term, a, b))
        return std::nullopt;
    std::optional<Byte> first = asByte(a);
    std::optional<Byte> second = asByte(b);
    if (!first || !second || first->index != second->index || first->index >= wordBytes)
        return std::nullopt;
    // The terms of one operation may name its words in either order.
    const auto* firstWord = dyn_cast<Instruction>(first->word);
    const auto* secondWord = dyn_cast<Instruction>(second->word);
    if (firstWord && secondWord && firstWord->getParent() == secondWord->getParent() &&
        secondWord->comesBefore(firstWord))
        std::swap(first, second);
    constexpr std::array products = {Intrinsic::nvvm_idp4a_u_u, Intrinsic::nvvm_idp4a_u_s, Intrinsic::nvvm_idp4a_s_u,
                                     Intrinsic::nvvm_idp4a_s_s};
    const Intrinsic::ID instruction =
        product ? Intrinsic::ID{products[2 * first->isSigned + second->isSigned]} : Intrinsic::not_intrinsic;
    return {{{first->word, second->word, instruction}, first->index}};
}

bool isSum(const Value& value) {
    return match(&value, m_Add(m_Value(), m_Value())) && value.getType()->isIntegerTy(32);
}

bool isInnerSum(const Value& value) {
    return isSum(value) && value.hasOneUse() && isSum(*value.user_back()) &&
           cast<Instruction>(value).getParent() == cast<Instruction>(value.user_back())->getParent();
}

Value* accumulate(IRBuilder<>& builder, const Operation& operation, Value* sum) {
    const auto [a, b, instruction] = operation;
    if (instruction != Intrinsic::not_intrinsic)
        return builder.CreateIntrinsic(instruction, {a, b, sum});
    Type* word = sum->getType();
    FunctionType* type = FunctionType::get(word, {word, word, word}, false);
    CallInst* call = builder.CreateCall(
        InlineAsm::get(type, "vabsdiff4.u32.u32.u32.add $0, $1, $2, $3;", "=r,r,r,r", false), {a, b, sum});
    call->setDoesNotAccessMemory();
    return call;
}

void pack(Instruction& root) {
    SmallVector<Value*> others;
    MapVector<Operation, std::array<Value*, wordBytes>> quarters;
    for (SmallVector<Value*> pending(root.operand_values()); !pending.empty();) {
        Value* term = pending.pop_back_val();
        if (isInnerSum(*term))
            append_range(pending, cast<User>(term)->operand_values());
        else if (const auto quarter = classify(term); quarter && !quarters[quarter->first][quarter->second])
            quarters[quarter->first][quarter->second] = term;
        else
            others.push_back(term);
    }
    SmallVector<Operation> whole;
    for (const auto& [operation, terms] : quarters) {
        if (is_contained(terms, nullptr))
            copy_if(terms, std::back_inserter(others), [](const Value* term) { return term != nullptr; });
        else
            whole.push_back(operation);
    }
    if (whole.empty())
        return;
    IRBuilder<> builder(&root);
    Value* sum = builder.getInt32(0);
    for (Value* term : others)
        sum = builder.CreateAdd(term, sum);
    // The terms were found last first.
    for (const Operation& operation : reverse(whole))
        sum = accumulate(builder, operation, sum);
    root.replaceAllUsesWith(sum);
}

} // namespace

void packByteSums(Function& entry) {
    SmallVector<Instruction*> roots;
    for (Instruction& instruction : instructions(entry))
        if (isSum(instruction) && !isInnerSum(instruction))
            roots.push_back(&instruction);
    for (Instruction* root : roots)
        pack(*root);
}

} // namespace weft::cuda
