#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::cuda {
using namespace llvm;
namespace {

constexpr StringLiteral tripleName = "nvptx64-nvidia-cuda";

const llvm::Target& nvptx() {
    static const llvm::Target* const target = [] {
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
        std::string unused;
        return TargetRegistry::lookupTarget(llvm::Triple(tripleName), unused);
    }();
    return *target;
}

/// The newest PTX that a driver reads, as 84 for 8.4. CUDA N.M brought PTX (N - 4).M, but 12.6 brought none.
unsigned ptxVersion(unsigned driverVersion) {
    constexpr unsigned newestInLlvm = 90;
    const unsigned major = driverVersion / 1000;
    const unsigned minor = driverVersion % 1000 / 10;
    return std::min((major - 4) * 10 + minor - (major == 12 && minor >= 6), newestInLlvm);
}

/// A card runs the PTX of any earlier one.
std::string targetName(unsigned capability) {
    const std::unique_ptr<MCSubtargetInfo> known(nvptx().createMCSubtargetInfo(llvm::Triple(tripleName), "", ""));
    while (capability > oldestCapability && !known->isCPUStringValid(fmt::format("sm_{}", capability)))
        --capability;
    return fmt::format("sm_{}", capability);
}

/// LLVM has no way to say this of a load, short of inline assembly, which it would not join with its neighbours.
std::string withCaching(StringRef ptx, Caching caching) {
    SmallVector<StringRef, 0> parts;
    ptx.split(parts, "ld.global.nc.");
    return join(parts, caching == Caching::Ahead ? "ld.global.nc.L2::256B." : "ld.global.cs.nc.");
}

} // namespace

std::unique_ptr<TargetMachine> createMachine(const Gpu& gpu) {
    TargetOptions options;
    // Sums and products are then written with a rounding mode, which keeps the assembler from fusing them too.
    options.AllowFPOpFusion = FPOpFusion::Strict;
    return std::unique_ptr<TargetMachine>(nvptx().createTargetMachine(
        llvm::Triple(tripleName), targetName(gpu.capability), fmt::format("+ptx{}", ptxVersion(gpu.driverVersion)),
        options, std::nullopt, std::nullopt, CodeGenOptLevel::Default));
}

std::string emitPtx(Module& module, TargetMachine& machine, Caching caching) {
    TargetLibraryInfoImpl library(machine.getTargetTriple());
    library.disableAllFunctions();

    SmallString<0> text;
    raw_svector_ostream stream(text);
    legacy::PassManager passes;
    passes.add(new TargetLibraryInfoWrapperPass(library));
    machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
    passes.run(module);
    return caching == Caching::Usual ? std::string(text) : withCaching(text, caching);
}

} // namespace weft::cuda
