#include "core/kernel.hpp"

#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <cstring>

namespace weft::core {
namespace {

bool sameSignature(const compiler::KernelInfo& a, const compiler::KernelInfo& b) {
    return std::ranges::equal(a.arguments, b.arguments, [](const auto& x, const auto& y) {
        return x.kind == y.kind && x.size == y.size && x.typeName == y.typeName;
    });
}

} // namespace

Kernel::Kernel(Program& program, std::string_view name) : attachment_(program) {
    bool missing = false;
    for (const Ref<Device>& device : program.context().devices()) {
        const Ref<DeviceProgram> executable = program.buildOn(*device)->executable;
        if (const compiler::KernelInfo* found = executable ? executable->find(name) : nullptr)
            entries_.push_back({device.get(), executable, found, &executable->variants(*found)});
        else if (executable)
            missing = true;
    }
    require(!entries_.empty() || missing, CL_INVALID_PROGRAM_EXECUTABLE,
            "the program has not been built into an executable");
    require(!entries_.empty(), CL_INVALID_KERNEL_NAME, "the program has no kernel named \"{}\"", name);
    require(!missing &&
                std::ranges::all_of(entries_, [&](const Entry& entry) { return sameSignature(*entry.info, info()); }),
            CL_INVALID_KERNEL_DEFINITION, "the kernel {} is not the same on every device", name);

    for (const compiler::ArgumentInfo& argument : info().arguments) {
        arguments_.push_back({.valueOffset = values_.size()});
        values_.resize(values_.size() + argument.size);
    }
}

Kernel::Kernel(const Kernel& other) // NOLINT(bugprone-copy-constructor-init): a clone is an object of its own
    : attachment_(other.attachment_), entries_(other.entries_), arguments_(other.arguments_), values_(other.values_),
      indirectAddresses_(other.indirectAddresses_) {}

const Kernel::Entry& Kernel::on(const Device& device) const {
    const auto found = std::ranges::find(entries_, &device, &Entry::device);
    require(found != entries_.end(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for {}",
            device.info().name);
    return *found;
}

void Kernel::setValue(cl_uint index, const void* bytes) {
    std::memcpy(values_.data() + arguments_[index].valueOffset, bytes, info().arguments[index].size);
    arguments_[index].set = true;
}

void Kernel::setMemory(cl_uint index, Memory* memory, Address pointer) {
    arguments_[index].memory = memory;
    arguments_[index].pointer = pointer;
    arguments_[index].set = true;
}

void Kernel::setLocal(cl_uint index, std::size_t bytes) {
    arguments_[index].localBytes = bytes;
    arguments_[index].set = true;
}

std::size_t Kernel::localBytes(const Entry& entry) const {
    std::size_t bytes = entry.info->localBytes;
    for (const Argument& argument : arguments_)
        bytes = appendLocal(bytes, argument.localBytes).end;
    return bytes;
}

ByteRange appendLocal(std::size_t used, std::size_t bytes) {
    if (bytes == 0)
        return {0, used};
    const std::size_t start = cappedSum(used, -used % baseAlignment);
    return {start, cappedSum(start, bytes)};
}

} // namespace weft::core
