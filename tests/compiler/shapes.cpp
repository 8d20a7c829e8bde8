#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/widen.hpp"
#include "specimen.hpp"

#include <gtest/gtest.h>
#include <llvm/IR/Verifier.h>

namespace weft::compiler {
namespace {

/// The shape of the address of `in[index]`.
Shape shapeOfIndex(const std::string& index, const Tiling& tiling = {.tile = {.width = 8, .rows = 2}}) {
    const Specimen specimen("out[x] = in[" + index + "];");
    normalizeControl(specimen.body());
    const ControlTree tree(specimen.body());
    return Shapes(tree, tiling).of(accesses<llvm::LoadInst>(specimen.body(), GlobalSpace).back()->getPointerOperand());
}

struct Expected {
    const char* index;
    Shape::Kind kind;
    std::int64_t stride;
    bool byRow;
};

TEST(Shapes, FollowIndexArithmetic) {
    for (const Expected& expected : std::initializer_list<Expected>{
             {"n", Shape::Same, 0, false},
             {"y * n", Shape::Same, 0, true},
             {"x", Shape::Linear, 4, false},
             {"y * n + x", Shape::Linear, 4, true},
             {"n - 3 * x", Shape::Linear, -12, false},
             {"(uint)x - 1u", Shape::Linear, 4, false},
             {"clamp(x - 1, 0, n)", Shape::Likely, 4, false},
             {"x % n", Shape::Likely, 4, false},
             {"x / n", Shape::Likely, 0, false},
             {"(uchar)(x + n)", Shape::Likely, 4, false},
             {"x < n ? x : 2 * n - x", Shape::Likely, 4, false},
             {"(int)(x + 0.5f * n)", Shape::Likely, 4, false},
             {"({ int i = x - 2; while (i >= n) i -= in[0]; i; })", Shape::Likely, 4, false},
             {"x * n", Shape::Arbitrary, 0, false},
             {"x / 2", Shape::Arbitrary, 0, false},
             {"in[x]", Shape::Arbitrary, 0, false},
         }) {
        const Shape shape = shapeOfIndex(expected.index);
        EXPECT_EQ(shape.kind, expected.kind) << expected.index;
        EXPECT_EQ(shape.stride, expected.stride) << expected.index;
        EXPECT_EQ(shape.byRow, expected.byRow) << expected.index;
    }
}

TEST(Shapes, SpeculationMakesGuessesExact) {
    const Tiling tiling{.tile = {.width = 8}, .speculative = true};
    EXPECT_EQ(shapeOfIndex("clamp(x - 1, 0, n)", tiling).kind, Shape::Linear);
    EXPECT_EQ(shapeOfIndex("x / n", tiling).kind, Shape::Same);
}

TEST(Shapes, AssumeNothingThatOnlyDataDependsOn) {
    const Specimen specimen("out[x] = (x ^ n) + x / n;");
    normalizeControl(specimen.body());
    const ControlTree tree(specimen.body());
    EXPECT_TRUE(Shapes(tree, {.tile = {.width = 8}, .speculative = true}).assumptions().empty());
}

Axes divergenceOfLoop(const std::string& loop) {
    const Specimen specimen("int sum = 0;" + loop + " sum = sum * 3 + in[i]; out[x] = sum;");
    normalizeControl(specimen.body());
    const ControlTree tree(specimen.body());
    return Shapes(tree, {.tile = {.width = 8, .rows = 2}}).divergence(**tree.loops().begin());
}

TEST(Shapes, ALoopDivergesAlongTheAxesThatItsExitsDependOn) {
    EXPECT_EQ(divergenceOfLoop("for (int i = 0; i < n; i++)"), Axes{});
    EXPECT_EQ(divergenceOfLoop("if (in[x]) for (int i = 0; i < n; i++)"), Axes{});
    EXPECT_EQ(divergenceOfLoop("for (int i = 0; i < x; i++)"), (Axes{.lanes = true}));
    EXPECT_EQ(divergenceOfLoop("for (int i = 0; i < y; i++)"), (Axes{.rows = true}));
    EXPECT_EQ(divergenceOfLoop("for (int i = 0; i < n && in[x + i]; i++)"), (Axes{.lanes = true}));
}

TEST(Widening, SharesLoadsBetweenRowsAndLanes) {
    const Specimen specimen(R"(
        int sum = 0;
        for (int k = 0; k < n; k++)
            sum += in[y * n + k] * in[k * n + x];
        out[y * n + x] = sum;)");
    normalizeControl(specimen.body());
    const ControlTree tree(specimen.body());
    llvm::Function& wide = widen(Shapes(tree, {.tile = {.width = 16, .rows = 4}}), avx2Machine);
    ASSERT_FALSE(llvm::verifyFunction(wide, &llvm::errs()));

    const auto loads = accesses<llvm::LoadInst>(wide, GlobalSpace);
    EXPECT_EQ(loads.size(), 5U);
    EXPECT_EQ(llvm::count_if(loads, [](const llvm::LoadInst* load) { return load->getType()->isVectorTy(); }), 1);
    EXPECT_EQ(accesses<llvm::StoreInst>(wide, GlobalSpace).size(), 4U);
}

TEST(Widening, CombinesAtomicsOnOneAddress) {
    const Specimen specimen("out[x + 1] = atomic_add(out, in[x]);");
    normalizeControl(specimen.body());
    const ControlTree tree(specimen.body());
    llvm::Function& wide = widen(Shapes(tree, {.tile = {.width = 32}}), avx2Machine);
    runPasses(wide, "simplifycfg");
    EXPECT_EQ(wide.size(), 1U);
    EXPECT_EQ(accesses<llvm::AtomicRMWInst>(wide, GlobalSpace).size(), 1U);
}

} // namespace
} // namespace weft::compiler
