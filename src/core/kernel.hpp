#pragma once

#include "compiler/kernel_info.hpp"
#include "core/memory.hpp"
#include "core/program.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace weft::core {

class Kernel final : public Object<cl_kernel, CL_INVALID_KERNEL> {
public:
    /// The kernel on one device.
    struct Entry {
        const Device* device;
        Ref<DeviceProgram> program;
        const compiler::KernelInfo* info;
        Variants* variants;
    };

    /// What an argument was last set to. As the specification asks, it holds no reference.
    struct Argument {
        bool set = false;
        /// Where a value's or a sampler's bytes are kept.
        std::size_t valueOffset = 0;
        Memory* memory = nullptr;
        /// A buffer argument that is a plain address; zero for a null one.
        Address pointer = 0;
        std::size_t localBytes = 0;
    };

    /// Throws CL_INVALID_KERNEL_NAME or CL_INVALID_KERNEL_DEFINITION.
    Kernel(Program& program, std::string_view name);
    /// A clone, with the same arguments.
    Kernel(const Kernel& other);

    [[nodiscard]] Program& program() const { return attachment_.program(); }
    [[nodiscard]] Context& context() const { return program().context(); }
    /// Its name and arguments are the same on every device.
    [[nodiscard]] const compiler::KernelInfo& info() const { return *entries_.front().info; }
    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
    /// Throws CL_INVALID_PROGRAM_EXECUTABLE.
    [[nodiscard]] const Entry& on(const Device& device) const;

    void setValue(cl_uint index, const void* bytes);
    void setMemory(cl_uint index, Memory* memory, Address pointer = 0);
    void setLocal(cl_uint index, std::size_t bytes);
    /// Addresses in the buffers that it reaches through pointers that it finds in memory.
    void setIndirectAddresses(std::vector<Address> addresses) { indirectAddresses_ = std::move(addresses); }
    [[nodiscard]] std::span<const Address> indirectAddresses() const { return indirectAddresses_; }

    [[nodiscard]] std::span<const Argument> arguments() const { return arguments_; }
    [[nodiscard]] const std::byte* value(const Argument& argument) const {
        return values_.data() + argument.valueOffset;
    }
    /// The local memory of one group, with the local arguments as they are now.
    [[nodiscard]] std::size_t localBytes(const Entry& entry) const;

private:
    Program::Attachment attachment_;
    std::vector<Entry> entries_;
    std::vector<Argument> arguments_;
    std::vector<std::byte> values_;
    std::vector<Address> indirectAddresses_;
};

/// Where a local argument lies when `used` bytes of local memory are taken.
ByteRange appendLocal(std::size_t used, std::size_t bytes);

} // namespace weft::core
