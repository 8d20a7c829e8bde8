#include "core/variants.hpp"

#include "compiler/build.hpp"
#include "core/contest.hpp"
#include "core/variant_builder.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <thread>

namespace weft::core {
namespace {

using namespace std::chrono_literals;
using compiler::Facts;

/// Code that only remembers what it was built for.
struct Receipt : Code {
    unsigned candidate = 0;
    Facts facts;
};

class ReceiptBackend : public Backend {
public:
    [[nodiscard]] std::string identity() const override { return identity_; }
    [[nodiscard]] compiler::Target target() const override { return {}; }

    [[nodiscard]] std::string generate(const compiler::Variant& variant) const override {
        ++builds;
        std::this_thread::sleep_for(delay);
        return variant.candidate > 3 ? "" : std::to_string(variant.candidate) + variant.facts.text();
    }

    [[nodiscard]] std::unique_ptr<const Code> load(const std::string& native) const override {
        auto receipt = std::make_unique<Receipt>();
        receipt->candidate = native.front() - '0';
        receipt->facts = Facts::parse(native.substr(1));
        return receipt;
    }

    mutable std::atomic<unsigned> builds = 0;
    std::chrono::milliseconds delay{};

private:
    /// Keeps earlier runs' cache entries out.
    std::string identity_ = std::to_string(std::random_device()());
};

class VariantsTest : public testing::Test {
protected:
    compiler::Launch launchWith(std::int32_t argument, bool disjoint = true) {
        const WeftLaunch header{.origin = {},
                                .items = {64, 1, 1},
                                .first_group = {},
                                .global_size = {64, 1, 1},
                                .global_offset = {},
                                .num_groups = {1, 1, 1},
                                .local_size = {64, 1, 1},
                                .enqueued_local_size = {64, 1, 1},
                                .work_dim = 1,
                                .local_bytes = 0,
                                .globals = 0,
                                .printf_buffer = 0};
        std::memcpy(block.data(), &header, sizeof header);
        std::memcpy(&block.at(kernel.arguments[1].offset), &argument, sizeof argument);
        return {.block = block, .disjoint = disjoint, .largestBuffer = 256};
    }

    /// Launches until `candidate` is chosen for good. Candidate 2 is the fastest.
    static const Receipt& runUntil(Variants& variants, const compiler::Launch& launch, unsigned candidate,
                                   bool settled) {
        for (int round = 0; round < 60'000; ++round, std::this_thread::sleep_for(1ms)) {
            const Variants::Choice choice = variants.select(launch);
            const auto& receipt = dynamic_cast<const Receipt&>(*choice.code);
            if (receipt.candidate == candidate && !(settled && choice.timed))
                return receipt;
            variants.report(receipt, launch, receipt.candidate == 2 ? 1s : 2s);
        }
        throw std::runtime_error("the candidate was never chosen");
    }

    std::shared_ptr<const compiler::Executable> program = std::make_shared<compiler::Executable>(
        compiler::compile("kernel void k(global int* out, int n) { out[get_global_id(0)] = n; }", "", {}, {}).bitcode);
    const compiler::KernelInfo& kernel = program->kernels().front();
    /// Outlives any build that is still in the background.
    ReceiptBackend& backend = *new ReceiptBackend;
    alignas(128) std::array<std::byte, 512> block{};
};

TEST_F(VariantsTest, OneQuickVariantServesAnyArguments) {
    Variants variants(program, kernel, backend);
    for (int argument = 0; argument < 10; ++argument)
        EXPECT_EQ(dynamic_cast<const Receipt&>(*variants.select(launchWith(argument, argument % 2)).code).candidate,
                  0U);
    EXPECT_EQ(backend.builds, 1U);
}

TEST_F(VariantsTest, ATunedVariantServesOnlyWhileItsFactsHold) {
    Variants variants(program, kernel, backend);
    const Receipt& tuned = runUntil(variants, launchWith(7), 1, false);
    EXPECT_EQ(tuned.facts.word(kernel.arguments[1].offset), 7U);
    EXPECT_TRUE(tuned.facts.disjoint);
    EXPECT_NE(variants.select(launchWith(8)).code, &tuned);
    EXPECT_NE(variants.select(launchWith(7, false)).code, &tuned);
    EXPECT_EQ(variants.select(launchWith(7)).code, &tuned);
}

TEST_F(VariantsTest, AnArgumentThatKeepsChangingStopsBeingAFact) {
    Variants variants(program, kernel, backend);
    for (int argument = 0; argument < 40; ++argument) {
        const compiler::Launch launch = launchWith(argument);
        EXPECT_TRUE(runUntil(variants, launch, 1, false).facts.holdFor(launch));
    }
    EXPECT_LE(backend.builds, 6U);
}

TEST_F(VariantsTest, TheFastestRivalWinsAndTheCacheRemembersIt) {
    Variants first(program, kernel, backend);
    runUntil(first, launchWith(7), 2, true);
    const unsigned builds = backend.builds;

    Variants second(program, kernel, backend);
    const Variants::Choice choice = second.select(launchWith(7));
    EXPECT_EQ(dynamic_cast<const Receipt&>(*choice.code).candidate, 2U);
    EXPECT_FALSE(choice.timed);
    EXPECT_EQ(backend.builds, builds);
}

TEST_F(VariantsTest, TheCacheRemembersHowLongTheTunedBuildTook) {
    backend.delay = 20ms;
    Variants variants(program, kernel, backend);
    runUntil(variants, launchWith(7), 1, false);

    VariantBuilder later(program, kernel, backend);
    later.prepared();
    EXPECT_GE(later.recall().at(0).buildTime, backend.delay);
}

TEST(Contest, ComparesOnlyLaunchesOfOneKind) {
    Contest contest(0b10);
    for (int round = 0; round < 20; ++round) {
        contest.record(0, 1, 9ms);
        contest.record(1, 2, 1ms);
        EXPECT_EQ(contest.undecided(), 0b10U);
    }
}

TEST(Contest, ClearCasesEndEarlyAndTheFastestLeads) {
    Contest contest(0b10110);
    const auto round = [&] {
        contest.record(0, 1, 10ms);
        contest.record(1, 1, 9ms);
        contest.record(2, 1, 30ms);
        contest.record(4, 1, 5ms);
    };
    round();
    EXPECT_EQ(contest.undecided(), 0b10110U);
    round();
    EXPECT_EQ(contest.undecided(), 0b10U);
    EXPECT_EQ(contest.leader(0.96), 4U);
}

} // namespace
} // namespace weft::core
