#pragma once

#include "compiler/spirv.hpp"
#include "core/binary.hpp"
#include "core/context.hpp"
#include "core/device_program.hpp"
#include "support/function_ref.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::core {

/// What a program is on one device. A build makes a new one, so that readers never see a change.
struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    Binary binary;
    /// Set if kernels can be made.
    Ref<DeviceProgram> executable;
};

/// Builds run on the calling thread, and each throws its own failure code if it fails on any device.
class Program final : public ContextObject<cl_program, CL_INVALID_PROGRAM> {
public:
    enum class Origin : std::uint8_t { Source, Spirv, Binary, Link };

    /// From OpenCL C or SPIR-V.
    Program(Context& context, std::string source, Origin origin = Origin::Source);
    Program(Context& context, std::span<Device* const> devices, std::vector<Binary> binaries);
    /// An empty program, for link().
    Program(Context& context, std::span<Device* const> devices);

    [[nodiscard]] Origin origin() const { return origin_; }
    [[nodiscard]] const std::string& source() const { return source_; }
    [[nodiscard]] std::string_view spirv() const { return spirv_; }
    [[nodiscard]] std::span<Device* const> devices() const { return devices_; }
    [[nodiscard]] bool has(const Device& device) const;

    /// The device's build, or else that of the nearest device that it is a part of, or else an empty one.
    [[nodiscard]] std::shared_ptr<const Build> buildOn(const Device& device) const;
    /// Throws CL_INVALID_PROGRAM_EXECUTABLE.
    [[nodiscard]] Ref<DeviceProgram> anyExecutable() const;

    /// Sets a specialization constant for later builds.
    void specialize(cl_uint id, std::span<const std::byte> value);
    void build(std::span<Device* const> devices, const std::string& options);
    void compile(std::span<Device* const> devices, const std::string& options,
                 std::span<const compiler::Header> headers);
    /// Links on those of the program's devices for which the inputs have been compiled.
    void link(std::span<Program* const> inputs, const std::string& options);

    /// Held by a kernel object, as a program that has any cannot be rebuilt.
    class Attachment {
    public:
        explicit Attachment(Program& program) : program_(&program) { ++program_->kernels_; }
        Attachment(const Attachment& other) : Attachment(*other.program_) {}
        Attachment& operator=(const Attachment&) = delete;
        ~Attachment() { --program_->kernels_; }

        [[nodiscard]] Program& program() const { return *program_; }

    private:
        Ref<Program> program_;
    };

private:
    using Step = FunctionRef<compiler::Built(Device& device, const Build& before)>;

    [[nodiscard]] std::size_t indexOf(const Device& device) const;
    compiler::Built compileFor(const Device& device, const std::string& options,
                               std::span<const compiler::Header> headers) const;
    void produce(std::span<Device* const> devices, const std::string& options, cl_program_binary_type type,
                 cl_int failure, Step step);
    std::vector<std::shared_ptr<const Build>> beginBuild(std::span<Device* const> devices, const std::string& options);
    void setBuild(const Device& device, std::shared_ptr<const Build> build);

    Origin origin_;
    std::string source_;
    std::string spirv_;
    std::vector<Device*> devices_;
    std::atomic<int> kernels_ = 0;

    mutable std::mutex mutex_;
    std::vector<std::shared_ptr<const Build>> builds_;
    std::optional<compiler::SpirvModule> specialized_;
};

} // namespace weft::core
