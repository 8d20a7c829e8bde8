// Code that keeps clear of faults in LLVM's back end and in NVIDIA's assembler.
#include "compiler/optimize/loop_analyses.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>

namespace weft::cuda {
using namespace llvm;
using namespace PatternMatch;
namespace {

/// A valid index of 32 bits is far from wrapping, so a small step from it is safe too. A shorter one has no such room.
bool mayWrap(Value* index, ScalarEvolution& evolution) {
    if (!index->getType()->isIntegerTy(32))
        return index->getType()->getIntegerBitWidth() < 32;
    const APInt* step = nullptr;
    Value* start = nullptr;
    if (match(index, m_AddLike(m_Value(start), m_APInt(step))) && step->isSignedIntN(28))
        return mayWrap(start, evolution);
    if (match(index, m_Xor(m_Value(), m_SignMask())))
        return true;
    auto* sum = dyn_cast<BinaryOperator>(index);
    return sum && is_contained({Instruction::Add, Instruction::Sub}, sum->getOpcode()) && !sum->hasNoSignedWrap() &&
           !evolution.willNotOverflow(sum->getOpcode(), /*Signed=*/true, evolution.getSCEV(sum->getOperand(0)),
                                      evolution.getSCEV(sum->getOperand(1)));
}

std::string withLinesChanged(StringRef ptx, function_ref<std::string(StringRef)> change) {
    std::string text;
    for (const StringRef line : split(ptx, '\n'))
        text.append(change(line)).append("\n");
    return text;
}

} // namespace

// LLVM 22's straight-line strength reduction takes two sign-extended indices to differ as they did before, even where
// one has wrapped (mended by its pull request 204278). Its pass that separates constant offsets does much the same. A
// move in PTX hides the index from both, and the assembler drops it.
void hideWrappingIndices(Function& function) {
    compiler::LoopAnalyses analyses(function);
    SmallVector<Instruction*> doubtful;
    for (Instruction& index : instructions(function))
        if (isa<SExtInst>(index) && index.getType()->isIntegerTy(64) &&
            any_of(index.users(), IsaPred<GetElementPtrInst>) && mayWrap(index.getOperand(0), analyses.evolution))
            doubtful.push_back(&index);
    Type* word = Type::getInt32Ty(function.getContext());
    InlineAsm* move = InlineAsm::get(FunctionType::get(word, {word}, false), "mov.b32 $0, $1;", "=r,r", false);
    for (Instruction* index : doubtful) {
        IRBuilder<> builder(index);
        CallInst* hidden = builder.CreateCall(move, builder.CreateSExt(index->getOperand(0), word));
        hidden->setDoesNotAccessMemory();
        index->setOperand(0, hidden);
    }
}

// CUDA 13.0 negates in 32 bits and takes the result to be sign-extended, which it is not for -32768. It does so for a
// signed difference too, once it finds the first operand to be zero.
std::string withoutShortNegations(StringRef ptx) {
    const Regex negation("^\tneg\\.s16 \t(%rs[0-9]+), (%rs[0-9]+);$");
    const Regex magnitude("^\tabs\\.s16 \t(%rs[0-9]+), (%rs[0-9]+);$");
    return withLinesChanged(ptx, [&](StringRef line) {
        if (line.starts_with("\tneg.s16"))
            return negation.sub("\tsub.u16 \t\\1, 0, \\2;", line);
        if (line.starts_with("\tabs.s16"))
            return magnitude.sub("\t{ .reg .b16 minus; sub.u16 minus, 0, \\2; max.s16 \\1, \\2, minus; }", line);
        return line.consume_front("\tsub.s16") ? "\tsub.u16" + line.str() : line.str();
    });
}

// For an H100, CUDA 12.8 to 13.1 at least fuse a 16-bit minimum or maximum with a test of whether it equals its
// constant operand, and get the opposite answer. They leave a test of inequality alone, and the negation costs nothing.
std::string withoutFusedExtremes(StringRef ptx) {
    const auto has = [&](StringRef operation) { return ptx.contains(operation); };
    if (none_of(std::array{"min.s16", "min.u16", "max.s16", "max.u16", "relu.s16"}, has))
        return ptx.str();
    const Regex equality("^\tsetp\\.eq\\.([bsu][0-9]+) \t(%p[0-9]+), (.*);$");
    return withLinesChanged(ptx, [&](StringRef line) {
        if (line.starts_with("\tsetp.eq"))
            return equality.sub("\t{ .reg .pred differs; setp.ne.\\1 differs, \\3; not.pred \\2, differs; }", line);
        return line.str();
    });
}

} // namespace weft::cuda
