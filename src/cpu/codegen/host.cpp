#include "cpu/codegen/host.hpp"

#include "support/log.hpp"
#include "support/settings.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace weft::cpu {
using namespace llvm;
namespace {

using Features = StringMap<bool>;

/// Those of the level that WEFT_CPU names, or else `present`.
Features wantedFeatures(const Features& present) {
    const std::string& level = settings().cpu;
    if (level.empty())
        return present;
    if (X86::parseArchX86(level, /*Only64Bit=*/true) == X86::CK_None) {
        warn("ignoring WEFT_CPU={}: it names no instruction set", level);
        return present;
    }
    SmallVector<StringRef> listed;
    X86::getFeaturesForCPU(level, listed);
    Features wanted;
    for (const StringRef feature : listed) {
        wanted[feature] = true;
        X86::updateImpliedFeatures(feature, true, wanted);
    }
    return wanted;
}

compiler::Machine machineWith(const Features& features) {
    const auto has = [&](StringRef feature) { return features.lookup(feature); };
    const bool avx512 = has("avx512f") && has("avx512bw") && has("avx512dq") && has("avx512vl");
    const bool avx2 = has("avx2");
    return {.vectorBytes = avx512 ? 64U
                           : avx2 ? 32U
                                  : 16U,
            .vectorRegisters = avx512 || has("neon") ? 32U : 16U,
            .maskRegisters = avx512,
            .maskedWords = avx2,
            // Only AMD has SSE4a, and its gather instructions are slower than a load for each lane.
            .fastGather = avx2 && (avx512 || !has("sse4a")),
            .fastScatter = avx512};
}

// A level above this CPU's gets that level's tiles in this CPU's instructions, so any machine can test all of them.
Host detect() {
    const Features present = sys::getHostCPUFeatures();
    const Features wanted = wantedFeatures(present);
    const auto usable = [&](StringRef feature) { return present.lookup(feature) && wanted.lookup(feature); };

    std::vector<std::string> flags;
    for (const StringRef feature : present.keys())
        if (usable(feature))
            flags.push_back(("+" + feature).str());
    if (usable("avx2"))
        flags.emplace_back("+fast-gather");
    sort(flags);
    return {.features = join(flags, ","),
            .model = sys::getHostCPUName().str(),
            .machine = machineWith(wanted),
            .fma = usable("fma") || usable("neon")};
}

} // namespace

const Host& host() {
    static const Host instance = detect();
    return instance;
}

} // namespace weft::cpu
