#include "cpu/codegen/native.hpp"

#include "compiler/optimize/passes.hpp"
#include "cpu/codegen/announcement.hpp"
#include "cpu/codegen/host.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <atomic>
#include <cmath>
#include <cstring>

// The compiler's support library has these; only their addresses are needed.
extern "C" void __extendhfsf2(); // NOLINT(readability-identifier-naming)
extern "C" void __truncsfhf2();  // NOLINT(readability-identifier-naming)
extern "C" void __truncdfhf2();  // NOLINT(readability-identifier-naming)

namespace weft::cpu {
using namespace llvm;
namespace {

/// One idle generator is kept; builds that overlap make their own.
std::atomic<TargetMachine*> spare;

std::unique_ptr<TargetMachine> makeMachine() {
    [[maybe_unused]] static const bool failed = InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
    const Triple triple(sys::getProcessTriple());
    std::string cause;
    const llvm::Target* target = TargetRegistry::lookupTarget(triple, cause);
    require(target, CL_OUT_OF_RESOURCES, "no code generator for this CPU: {}", cause);
    TargetOptions options;
    options.AllowFPOpFusion = FPOpFusion::Strict;
    options.TrapUnreachable = true;
    return std::unique_ptr<TargetMachine>(target->createTargetMachine(
        triple, triple.isX86() ? "x86-64" : "generic", host().features, options, Reloc::PIC_, CodeModel::Small));
}

/// What code generators call where the CPU lacks an instruction. Kernels can reach nothing else.
class Helpers : public LegacyJITSymbolResolver {
    JITSymbol findSymbolInLogicalDylib(const std::string&) override { return nullptr; }

    JITSymbol findSymbol(const std::string& name) override {
#define WEFT_HELPER(function) {#function, reinterpret_cast<void*>(&(function))}
#define WEFT_MATH_HELPERS(function, ...)                                                                               \
    WEFT_HELPER(function##f), { #function, reinterpret_cast<void*>(static_cast<double (*)(__VA_ARGS__)>(&::function)) }
        static const StringMap<void*> helpers = {WEFT_HELPER(memcpy),
                                                 WEFT_HELPER(memmove),
                                                 WEFT_HELPER(memset),
                                                 WEFT_HELPER(__extendhfsf2),
                                                 WEFT_HELPER(__truncsfhf2),
                                                 WEFT_HELPER(__truncdfhf2),
                                                 WEFT_MATH_HELPERS(fma, double, double, double),
                                                 WEFT_MATH_HELPERS(fmod, double, double),
                                                 WEFT_MATH_HELPERS(fmin, double, double),
                                                 WEFT_MATH_HELPERS(fmax, double, double),
                                                 WEFT_MATH_HELPERS(ldexp, double, int),
                                                 WEFT_MATH_HELPERS(floor, double),
                                                 WEFT_MATH_HELPERS(ceil, double),
                                                 WEFT_MATH_HELPERS(trunc, double),
                                                 WEFT_MATH_HELPERS(rint, double),
                                                 WEFT_MATH_HELPERS(nearbyint, double),
                                                 WEFT_MATH_HELPERS(round, double),
                                                 WEFT_MATH_HELPERS(roundeven, double)};
#undef WEFT_MATH_HELPERS
#undef WEFT_HELPER
        void* address = helpers.lookup(name);
        return address ? JITSymbol(pointerToJITTargetAddress(address), JITSymbolFlags::Exported) : nullptr;
    }
};

} // namespace

Generator::Generator(bool tuned) : machine_(spare.exchange(nullptr)) {
    if (!machine_)
        machine_ = makeMachine();
    machine_->setOptLevel(tuned ? CodeGenOptLevel::Default : CodeGenOptLevel::Less);
}

Generator::~Generator() {
    machine_.reset(spare.exchange(machine_.release()));
}

void Generator::adopt(Module& module) const {
    module.setTargetTriple(machine_->getTargetTriple());
    module.setDataLayout(machine_->createDataLayout());
}

void Generator::tuneForHost(Module& module) {
    for (Function& function : module) {
        if (function.isDeclaration())
            continue;
        function.addFnAttr("tune-cpu", host().model);
        function.addFnAttr("prefer-vector-width", "512");
        function.addFnAttr("probe-stack", "inline-asm");
        // Otherwise spilled registers straddle cache lines.
        if (any_of(instructions(function), [](const Instruction& each) { return each.getType()->isVectorTy(); }))
            function.addFnAttr(
                Attribute::getWithStackAlignment(module.getContext(), Align(host().machine.vectorBytes)));
    }
}

std::string Generator::emit(Module& module, CodeGenFileType type) const {
    SmallString<0> bytes;
    raw_svector_ostream stream(bytes);
    legacy::PassManager passes;
    // These are the steps of addPassesToEmitFile(), which lets no pass be left out. The manager owns each.
    auto* machineCode = new MachineModuleInfoWrapperPass(machine_.get());
    TargetPassConfig* steps = machine_->createPassConfig(passes);
    steps->setDisableVerify(true);
    if (keepsOrder_)
        steps->disablePass(&MachineSchedulerID);
    passes.add(steps);
    passes.add(machineCode);
    const bool unselectable = steps->addISelPasses();
    steps->addMachinePasses();
    steps->setInitialized();
    require(!unselectable &&
                !machine_->addAsmPrinter(passes, stream, nullptr, type, machineCode->getMMI().getContext()),
            CL_OUT_OF_RESOURCES, "the code generator cannot write this kind of file");
    passes.run(module);
    return std::string(bytes);
}

std::string Generator::emitObject(Module& module, StringRef kernel) const {
    if (!settings().dump.empty())
        compiler::dump(emit(*CloneModule(module), CodeGenFileType::AssemblyFile), kernel, "s");
    return emit(module, CodeGenFileType::ObjectFile);
}

LoadedObject::LoadedObject(StringRef object, StringRef entry) {
    auto file = object::ObjectFile::createObjectFile({object, "kernel"});
    if (!file)
        fail(CL_OUT_OF_RESOURCES, "cannot read a kernel's machine code: {}", toString(file.takeError()));
    Helpers helpers;
    RuntimeDyld linker(memory_, helpers);
    const auto loaded = linker.loadObject(**file);
    linker.resolveRelocations();
    std::string cause = linker.getErrorString().str();
    const bool failed = linker.hasError() || memory_.finalizeMemory(&cause);
    require(!failed, CL_OUT_OF_RESOURCES, "cannot load a kernel's machine code: {}", cause);
    entry_ = jitTargetAddressToPointer<void*>(linker.getSymbol(entry).getAddress());
    announcement_ = announceCode(**file, linker, *loaded);
}

} // namespace weft::cpu
