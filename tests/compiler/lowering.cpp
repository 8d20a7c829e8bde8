// The CPU's own steps around the tiler.
#include "cpu/codegen/lowering.hpp"

#include "compiler/optimize/passes.hpp"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace weft::cpu {
using namespace llvm;
namespace {

TEST(Lowering, OnlyPowersOfTwoOutliveTheirBlock) {
    LLVMContext context;
    SMDiagnostic problem;
    const auto module = parseAssemblyString(R"(
        define void @f(ptr %p, i1 %again) {
        start:
            %step = load <24 x float>, ptr %p
            br label %round
        round:
            %sum = phi <24 x float> [ zeroinitializer, %start ], [ %next, %round ]
            %next = fadd <24 x float> %sum, %step
            br i1 %again, label %round, label %end
        end:
            store <24 x float> %next, ptr %p
            ret void
        })",
                                            problem, context);
    Function& function = *module->getFunction("f");
    ASSERT_TRUE(padOddVectors(function));
    compiler::runPasses(function, "adce");
    EXPECT_FALSE(verifyFunction(function));
    SmallVector<unsigned> lengths;
    for (const Instruction& value : instructions(function))
        if (isa<PHINode>(value) || value.isUsedOutsideOfBlock(value.getParent()))
            lengths.push_back(cast<FixedVectorType>(value.getType())->getNumElements());
    EXPECT_EQ(lengths, SmallVector<unsigned>({32, 32, 32}));
}

} // namespace
} // namespace weft::cpu
