#include "cuda/absent.hpp"

#include "core/variants.hpp"
#include "cuda/codegen/ptx.hpp"
#include "cuda/description.hpp"
#include "cuda/driver.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <dlfcn.h>

namespace weft::cuda {
namespace {

constexpr unsigned newestCapability = 129;

class Model final : public core::Device, core::Backend {
public:
    explicit Model(unsigned capability)
        : core::Device(describeModel(capability)),
          gpu_{.capability = capability, .driverVersion = 13000, .multiprocessors = info().computeUnits} {}

    [[nodiscard]] const core::Backend& backend() const override { return *this; }
    core::Heap& heap() override { refuse(); }
    std::unique_ptr<core::Stream> createStream() override { refuse(); }

private:
    static core::DeviceInfo describeModel(unsigned capability) {
        core::DeviceInfo info = describeAnyGpu();
        info.name = fmt::format("sm_{}", capability);
        info.computeUnits = 100;
        return info;
    }

    [[noreturn]] void refuse() const { fail(CL_DEVICE_NOT_AVAILABLE, "{} is only a model", info().name); }

    [[nodiscard]] std::string identity() const override { return info().name; }
    [[nodiscard]] compiler::Target target() const override { return gpuTarget; }
    [[nodiscard]] std::unique_ptr<const core::Code> load(const std::string& /*native*/) const override { refuse(); }
    [[nodiscard]] std::string generate(const compiler::Variant& variant) const override {
        return generatePtx(variant, gpu_).value_or(Ptx()).text;
    }

    Gpu gpu_;
};

} // namespace

std::string whyNoDevice() {
    if (!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL))
        return fmt::format("NVIDIA's driver is not installed ({}). Install it; the CUDA toolkit is not needed.",
                           dlerror());
    if (!driverInstalled())
        return "NVIDIA's driver is too old. Install a newer one; WEFT_LOG=errors names what this one lacks.";
    const char* selection = std::getenv("CUDA_VISIBLE_DEVICES");
    int count = 0;
    try {
        check(driver().init(0), "start");
        check(driver().deviceCount(&count), "start");
    } catch (const Error& error) {
        return selection ? fmt::format("{}. CUDA_VISIBLE_DEVICES is \"{}\": try without it.", error.what(), selection)
                         : fmt::format("{}. See whether nvidia-smi finds one.", error.what());
    }
    return fmt::format("CUDA shows {}, but none that starts and has compute capability {}.{} or later. "
                       "WEFT_LOG=errors says more.",
                       count, oldestCapability / 10, oldestCapability % 10);
}

core::Ref<core::Device> modelDevice(unsigned capability) {
    require(capability >= oldestCapability && capability <= newestCapability, CL_DEVICE_NOT_FOUND,
            "the models of GPU go from sm_{} to sm_{}", oldestCapability, newestCapability);
    return core::make<Model>(capability);
}

} // namespace weft::cuda
