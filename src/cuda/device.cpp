#include "cuda/device.hpp"

#include "cuda/backend.hpp"
#include "cuda/description.hpp"
#include "cuda/heaps.hpp"
#include "cuda/stream.hpp"
#include "cuda/visibility.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <atomic>

namespace weft::cuda {
namespace {

constexpr std::size_t pinnedPoolBytes = std::size_t{1} << 30;

class Device final : public core::Device {
public:
    explicit Device(int device)
        : core::Device(describeDevice(device, Context(device))), context_(device), textures_(context_),
          backend_(context_, textures_, describeGpu(context_)), heap_(context_, textures_, info().globalBytes / 4),
          pinned_(context_, pinnedPoolBytes), staging_(pinned_), clock_(context_) {}

    const core::Backend& backend() const override { return backend_; }
    core::Heap& heap() override { return heap_; }
    core::Heap& pinnedHeap() override { return pinned_; }

    std::unique_ptr<core::Stream> createStream() override {
        const Context::Current current(context_);
        return std::make_unique<Stream>(std::make_shared<Timeline>(context_, pinned_), staging_, clock_);
    }

private:
    Context context_;
    Textures textures_;
    Backend backend_;
    DeviceHeap heap_;
    PinnedHeap pinned_;
    Staging staging_;
    Clock clock_;
};

std::atomic<bool> initialised;

std::vector<core::Device*> findDevices() {
    std::vector<core::Device*> found;
    if (!driverInstalled())
        return found;
    initialised = true;
    try {
        int count = 0;
        check(driver().init(0), "start");
        check(driver().deviceCount(&count), "start");
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            int device = 0;
            check(driver().device(&device, ordinal), "start");
            if (describeGpu(Context(device)).capability >= oldestCapability)
                found.push_back(core::make<Device>(device).detach());
        }
    } catch (const Error& error) {
        log("errors", "{}", error.what());
    }
    return found;
}

std::span<core::Device* const> devices() {
    static const auto* const found = new std::vector(findDevices());
    return *found;
}

/// CUDA does not survive fork(), so a mere count avoids starting it wherever the device files give the answer.
std::size_t count() {
    static const auto files = countDeviceFiles();
    if (!initialised)
        if (const auto visible = countVisibleGpus(files, std::getenv("CUDA_VISIBLE_DEVICES")))
            return *visible > 0 && driverInstalled() ? *visible : 0;
    return devices().size();
}

} // namespace

const core::DeviceFamily family = {CL_DEVICE_TYPE_GPU, count, devices};

} // namespace weft::cuda
