// The GPU adds to a 64-bit product for free, but only a pair of registers, which a single word must be copied to form.
#include "cuda/codegen/steps.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace weft::cuda {
using namespace llvm;
using namespace PatternMatch;

void addWordsBeforeProducts(Function& entry) {
    const auto isWord = [&](const Value* value) {
        return computeKnownBits(value, entry.getDataLayout()).countMaxActiveBits() <= 32;
    };
    for (Instruction& sum : instructions(entry)) {
        Value* product = nullptr;
        Value* first = nullptr;
        Value* second = nullptr;
        const auto partial = m_OneUse(m_c_Add(m_Value(product, m_Mul(m_Value(), m_Value())), m_Value(first)));
        if (!sum.getType()->isIntegerTy(64) || !match(&sum, m_c_Add(partial, m_Value(second))) || !isWord(first) ||
            !isWord(second))
            continue;
        Value* words = IRBuilder<>(&sum).CreateNUWAdd(first, second);
        sum.setOperand(0, product);
        sum.setOperand(1, words);
        sum.dropPoisonGeneratingFlags();
    }
}

} // namespace weft::cuda
