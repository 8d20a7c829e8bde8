#include "compiler/tile/regions.hpp"

#include "compiler/optimize/primitives.hpp"
#include "specimen.hpp"

#include <gtest/gtest.h>

namespace weft::compiler {
namespace {

Regions split(const Specimen& specimen) {
    return splitIntoRegions(specimen.body(), specimen.facts(), Layout::Grouped);
}

TEST(Regions, RecomputeIdsAndKeepOnlyWhatWasLoaded) {
    const Specimen specimen(R"(
        const int own = out[x], common = out[n];
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[x * 3 + lid] = own ^ common;)",
                            Layout::Grouped);
    const Regions regions = split(specimen);
    ASSERT_EQ(regions.list.size(), 2U);
    EXPECT_EQ(regions.slotBytes, sizeof(int));
    EXPECT_EQ(regions.sharedBytes, 2 * sizeof(int)) << "the next region's number, and `common`";
    EXPECT_TRUE(accesses<llvm::LoadInst>(*regions.list[1].function, GlobalSpace).empty());
}

TEST(Regions, ALoopWithABarrierLeadsBackToItself) {
    const Specimen specimen(R"(
        int i = 0;
        do {
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[x] += i;
        } while (++i < n);)",
                            Layout::Grouped);
    const Regions regions = split(specimen);
    ASSERT_EQ(regions.list.size(), 2U);
    EXPECT_EQ(regions.list[0].successors, (llvm::SmallVector<unsigned, 2>{1}));
    EXPECT_TRUE(llvm::is_contained(regions.list[1].successors, 0U));
    EXPECT_TRUE(llvm::is_contained(regions.list[1].successors, 1U));
    EXPECT_EQ(regions.slotBytes, 0U);
}

TEST(Regions, APointerThatStepsAlikeInAllWorkItemsNeedsNoSlot) {
    const Specimen specimen(R"(
        global int* own = out + x;
        for (int i = 0; i < n; i++, own += 64) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            *own = i;
        })",
                            Layout::Grouped);
    EXPECT_EQ(split(specimen).slotBytes, 0U);
}

std::uint64_t itemLimit(const std::string& code) {
    const Specimen specimen(code, Layout::Grouped);
    return std::min<std::uint64_t>(findItemLimit(*split(specimen).list.front().function, 0).most, 256);
}

TEST(Regions, GuardsOnAnIdBoundTheLoopOverWorkItems) {
    EXPECT_EQ(itemLimit("if (lid < 32) out[x] = 1;"), 32U);
    EXPECT_EQ(itemLimit("if (lid == 0) out[x] = 1;"), 1U);
    EXPECT_EQ(itemLimit("if (lid > 7) return; out[x] = 1;"), 8U);
    EXPECT_EQ(itemLimit("if (lid < 32) out[x] = 1; out[x + n] = 2;"), 256U);
    EXPECT_EQ(itemLimit("if (lid > 32) out[x] = 1;"), 256U);
}

bool waits(const std::string& code) {
    return Specimen(code, Layout::Grouped).prepared().cooperation.waits;
}

TEST(Cooperation, TellsWaitingFromRetrying) {
    EXPECT_TRUE(waits("while (atomic_cmpxchg(out, 0, 1) != 0) {}"));
    EXPECT_TRUE(waits("while (((volatile global int*)out)[x - 1] == 0) {} out[x] = 1;"));
    EXPECT_TRUE(waits(
        "for (bool done = false; !done;) if (!atomic_xchg(out, 1)) { out[1]++; atomic_xchg(out, 0); done = true; }"));
    EXPECT_FALSE(
        waits("int old; do old = *(volatile global int*)out; while (atomic_cmpxchg(out, old, old * 3) != old);"));
    EXPECT_TRUE(waits("while (out[x - 1] == 0) mem_fence(CLK_GLOBAL_MEM_FENCE);"));
    EXPECT_TRUE(waits(R"(
        local int passed;
        for (int seen = 0; !seen;) {
            if (lid == 0) passed = atomic_or(out + get_group_id(0) - 1, 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            seen = passed;
            barrier(CLK_LOCAL_MEM_FENCE);
        })"));
    EXPECT_FALSE(waits("for (int i = x; in[i]; i++) { out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); }"));
    EXPECT_FALSE(waits("for (int i = 0; i < n; i++) atomic_inc(out + in[i]);"));
}

} // namespace
} // namespace weft::compiler
