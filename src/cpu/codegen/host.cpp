#include "cpu/codegen/host.hpp"

#include "support/log.hpp"
#include "support/settings.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <set>

namespace weft::cpu {
using namespace llvm;
namespace {

std::set<std::string> usableFeatures() {
    std::set<std::string> features;
    for (const auto& [name, present] : sys::getHostCPUFeatures())
        if (present)
            features.emplace(name);

    const std::string& level = settings().cpu;
    if (level.empty())
        return features;
    if (X86::parseArchX86(level, /*Only64Bit=*/true) == X86::CK_None) {
        logLine("WEFT_CPU={} names no instruction set, and is ignored", fmt::make_format_args(level));
        return features;
    }
    SmallVector<StringRef> listed;
    X86::getFeaturesForCPU(level, listed);
    StringMap<bool> allowed;
    for (const StringRef feature : listed) {
        allowed[feature] = true;
        X86::updateImpliedFeatures(feature, true, allowed);
    }
    std::erase_if(features, [&](const std::string& feature) { return !allowed.lookup(feature); });
    return features;
}

Host detect() {
    std::set<std::string> features = usableFeatures();
    const auto has = [&](const char* feature) { return features.contains(feature); };
    const bool avx512 = has("avx512f") && has("avx512bw") && has("avx512dq") && has("avx512vl");
    const bool avx2 = has("avx2");

    Host found;
    found.model = sys::getHostCPUName();
    found.fma = has("fma") || has("neon");
    found.machine = {.vectorBytes = avx512 ? 64U
                                    : avx2 ? 32U
                                           : 16U,
                     .vectorRegisters = avx512 || has("neon") ? 32U : 16U,
                     .maskRegisters = avx512,
                     .maskedWords = avx2,
                     .fastGather = avx2,
                     .fastScatter = avx512};
    if (found.machine.fastGather)
        features.insert("fast-gather");
    found.features = join(map_range(features, [](const std::string& feature) { return "+" + feature; }), ",");
    return found;
}

} // namespace

const Host& host() {
    static const Host instance = detect();
    return instance;
}

} // namespace weft::cpu
