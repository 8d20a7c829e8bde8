#include "api/platform.hpp"
#include "compiler/spirv.hpp"
#include "cuda/absent.hpp"
#include "inspect/tasks.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>

#include <charconv>

namespace weft::inspect {
namespace {

bool isGpu(const core::Device* device) {
    return device->info().type == CL_DEVICE_TYPE_GPU;
}

std::string describeSpirv() {
    const compiler::SpirvTranslator& translator = compiler::spirvTranslator();
    if (!translator.path.empty())
        return fmt::format("up to 1.{}, through {}", translator.versions - 1, translator.path);
    if (const std::string& chosen = settings().spirvTranslator; !chosen.empty())
        return fmt::format("none: WEFT_SPIRV_TRANSLATOR is {}{}. Unset it, or give the path of llvm-spirv.", chosen,
                           chosen == "off" ? "" : ", which is no program");
    return "none: no llvm-spirv-N is on PATH. Only programs in SPIR-V need it; Debian's package is llvm-spirv-15.";
}

} // namespace

void listDevices() {
    const std::vector<core::Device*> devices = api::devicesOfType(CL_DEVICE_TYPE_ALL);
    for (const core::Device* device : devices) {
        const core::DeviceInfo& info = device->info();
        fmt::print("{:<10}{}: {} compute units, {:.1f} GiB\n", isGpu(device) ? "GPU" : "CPU", info.name,
                   info.computeUnits, static_cast<double>(info.globalBytes) / (1 << 30));
    }
    if (std::ranges::none_of(devices, isGpu))
        fmt::print("{:<10}none: {}\n", "GPU", cuda::whyNoDevice());
    fmt::print("{:<10}{}\n", "SPIR-V", describeSpirv());
}

core::Ref<core::Device> findDevice(const std::string& name) {
    if (name == "cpu")
        return api::devicesOfType(CL_DEVICE_TYPE_CPU).front();
    if (name == "gpu") {
        core::Device* first = api::devicesOfType(CL_DEVICE_TYPE_ALL).front();
        if (!isGpu(first))
            fail(CL_DEVICE_NOT_FOUND, "there is no GPU: {}\nA model, such as --device sm_90, needs none.",
                 cuda::whyNoDevice());
        return first;
    }
    constexpr std::string_view prefix = "sm_";
    const char* end = name.data() + name.size();
    unsigned capability = 0;
    require(name.starts_with(prefix) && std::from_chars(name.data() + prefix.size(), end, capability).ptr == end,
            CL_DEVICE_NOT_FOUND, "--device {} is not cpu, gpu or a model such as sm_90", name);
    return cuda::modelDevice(capability);
}

} // namespace weft::inspect
