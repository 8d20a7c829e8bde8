#include "core/launch_action.hpp"

#include "core/bounds.hpp"
#include "core/image.hpp"
#include "support/arithmetic.hpp"
#include "support/clock.hpp"
#include "support/debugging.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace weft::core {
namespace {

using compiler::ArgumentKind;

constexpr std::uint64_t mostSlices = 64;
constexpr std::uint64_t groupsPerThread = 4;
/// In nanoseconds. If a slice is over this soon, so is the launch.
constexpr std::uint64_t shortestSlice = 100'000;

template <typename T>
void put(std::span<std::byte> block, const compiler::ArgumentInfo& argument, const T& value) {
    std::memcpy(&block[argument.offset], &value, sizeof value);
}

/// The memory that a launch's arguments point into, by address: sub-buffers alias, and so does shared memory.
class Footprint {
public:
    explicit Footprint(std::size_t globalsBytes) : largest_(globalsBytes) {}

    void add(Address start, std::size_t bytes, bool written) {
        const ByteRange range{start, cappedSum(start, bytes)};
        for (const Span& earlier : spans_)
            disjoint_ = disjoint_ && !((written || earlier.written) && earlier.range.overlaps(range));
        spans_.add(Span{range, written});
        largest_ = std::max(largest_, bytes);
    }

    /// For an address of which nothing is known.
    void addEverything(bool written) { add(0, std::numeric_limits<std::size_t>::max(), written); }

    [[nodiscard]] compiler::Launch launch(std::span<const std::byte> block) const {
        return {.block = block, .disjoint = disjoint_, .largestBuffer = largest_};
    }

private:
    struct Span {
        ByteRange range;
        bool written;
    };

    SmallVector<Span, 16> spans_;
    bool disjoint_ = true;
    std::size_t largest_;
};

} // namespace

LaunchAction::LaunchAction(Device& device, const Kernel& kernel, const Range& range)
    : sliceThreads_(device.sharesHostMemory() ? device.info().computeUnits : 0) {
    const Kernel::Entry& entry = kernel.on(device);
    program_ = entry.program;
    variants_ = entry.variants;
    name_ = entry.info->name;

    const std::span<std::byte> first = newBlock(entry.info->blockBytes);
    const compiler::Launch bound = bind(device, kernel, *entry.info, first);
    const std::size_t localBytes = kernel.localBytes(entry);
    require(localBytes <= device.info().localBytes, CL_OUT_OF_RESOURCES,
            "the kernel {} needs {} bytes of local memory, and the device has {}", entry.info->name, localBytes,
            device.info().localBytes);
    if (checking() && device.sharesHostMemory())
        check_ = std::make_unique<compiler::check::Record>(boundsOfArguments(kernel, device));
    if (entry.info->usesPrintf)
        printf_.emplace(device);
    if (entry.info->enqueuerOffset != 0)
        parent_ = std::make_unique<ParentKernel>(device, kernel);
    const Address globals = program_->globals();

    forEachPart(range, device.info(), [&](const WeftLaunch& geometry) {
        const std::span<std::byte> block = parts_.empty() ? first : newBlock(first.size());
        if (!parts_.empty())
            std::ranges::copy(first, block.begin());
        auto* header = new (block.data()) WeftLaunch(geometry);
        header->local_bytes = static_cast<WeftU32>(localBytes);
        header->globals = globals;
        header->printf_buffer = printf_ ? printf_->address() : 0;
        compiler::Launch& part = parts_.add(bound);
        part.block = block;
        part.check = check_.get();
        variants_->provide(part);
    });
}

std::span<std::byte> LaunchAction::newBlock(std::size_t bytes) {
    const std::size_t padded = bytes + baseAlignment - 1;
    std::byte* start = parts_.empty() && padded <= room_.size() ? room_.data() : moreRoom_.emplace_back(padded).data();
    return {start + -addressOf(start) % baseAlignment, bytes};
}

/// Writes the arguments into the block, and notes the memory that they use.
compiler::Launch LaunchAction::bind(Device& device, const Kernel& kernel, const compiler::KernelInfo& info,
                                    std::span<std::byte> block) {
    std::ranges::fill(block.subspan(sizeof(WeftLaunch)), std::byte{0});
    Footprint footprint(program_->executable().globalsBytes());
    std::size_t localBytes = info.localBytes;

    for (std::size_t index = 0; index < info.arguments.size(); ++index) {
        const compiler::ArgumentInfo& parameter = info.arguments[index];
        const Kernel::Argument& argument = kernel.arguments()[index];
        require(argument.set, CL_INVALID_KERNEL_ARGS, "argument {} ({}) of {} has not been set", index, parameter.name,
                info.name);
        Address address = argument.pointer;
        if (Memory* memory = argument.memory) {
            require(!memory->destroyed(), CL_INVALID_KERNEL_ARGS, "argument {} ({}) of {} has been released", index,
                    parameter.name, info.name);
            address = memory->address(&device);
            use(*memory, parameter.written, device);
            footprint.add(address, memory->bytes(), parameter.written);
        } else if (address != 0) {
            if (const auto region = useRegionAt(kernel.context(), address, device))
                footprint.add(region->start, region->bytes, parameter.written);
            else
                footprint.addEverything(parameter.written);
        }
        // A GPU's variants take memory of a known size to be aligned for their widest access.
        if (address % sizeof(cl_int4) != 0 && !device.sharesHostMemory())
            footprint.addEverything(false);
        switch (parameter.kind) {
        case ArgumentKind::Value:
        case ArgumentKind::Sampler:
            std::memcpy(block.data() + parameter.offset, kernel.value(argument), parameter.size);
            break;
        case ArgumentKind::Buffer: put(block, parameter, address); break;
        case ArgumentKind::Image:
            put(block, parameter, static_cast<Image*>(argument.memory)->argument(address));
            if (!parameter.written && !device.sharesHostMemory())
                images_.emplace_back(&argument.memory->storage(), parameter.offset);
            break;
        case ArgumentKind::Local: {
            const ByteRange place = appendLocal(localBytes, argument.localBytes);
            put(block, parameter, static_cast<WeftU32>(place.begin));
            localBytes = place.end;
            break;
        }
        }
    }
    for (const Address address : kernel.indirectAddresses())
        useRegionAt(kernel.context(), address, device);
    return footprint.launch(block);
}

void LaunchAction::use(Memory& memory, bool written, Device& device) {
    // A buffer whose address is known may also be written through a pointer that the kernel finds in memory.
    uses_.add(memory, written || memory.exposed() ? Access::ReadWrite : Access::Read, &device);
}

std::optional<Region> LaunchAction::useRegionAt(Context& context, Address address, Device& device) {
    std::optional<Region> region = context.addresses().find(address);
    if (!region || !region->buffer)
        return region;
    auto& buffer = static_cast<Memory&>(*region->buffer);
    require(!region->shared || region->device == &device, CL_INVALID_OPERATION,
            "the kernel is given another device's memory, which {} cannot reach", device.info().name);
    // A mirrored buffer is always on its device, but for the parts that the host has mapped.
    if (buffer.storage().mirrored())
        uses_.add(buffer, ByteRange{}, Access::Read, &device);
    else
        use(buffer, true, device);
    return region;
}

void LaunchAction::issue(Stream& stream) {
    if (printf_)
        printf_->reset(stream);
    // Only now is it known which contents the launch will see.
    for (const auto& [storage, offset] : images_)
        for (const compiler::Launch& part : parts_)
            reinterpret_cast<WeftImage*>(pointerTo(addressOf(&part.block[offset])))->version = storage->version();
    try {
        issueParts(stream);
        if (check_ && !check_->verdict.empty())
            fail(CL_OUT_OF_RESOURCES, "{}", std::exchange(check_->verdict, {}));
    } catch (const Error& error) {
        fail(error.code(), "the kernel {}: {}", name_, error.what());
    }
}

void LaunchAction::issueParts(Stream& stream) {
    if (parent_)
        return parent_->run(stream, parts_);
    for (const compiler::Launch& part : parts_) {
        // Better code may have been built since the launch was enqueued.
        const Variants::Choice choice = variants_->select(part);
        if (choice.provisional && sliceThreads_ > 0)
            issueInSlices(stream, choice, part);
        else if (choice.timed)
            issueTimed(stream, *choice.code, part);
        else
            stream.launch(*choice.code, part);
    }
}

Steadiness LaunchAction::transcribe(std::vector<Operation>& operations) const {
    if (printf_ || parent_ || check_)
        return Steadiness::Never;
    Steadiness worst = Steadiness::Settled;
    for (const compiler::Launch& part : parts_) {
        const Variants::Choice choice = variants_->provide(part);
        operations.emplace_back(Dispatch{choice.code, part, name_});
        if (choice.timed)
            worst = std::max(worst, choice.provisional || choice.contested ? Steadiness::Watched : Steadiness::Warming);
    }
    return worst;
}

/// Runs a long launch piece by piece, so that it can change to a tuned variant as soon as there is one.
void LaunchAction::issueInSlices(Stream& stream, Variants::Choice choice, compiler::Launch part) {
    const WeftLaunch& header = part.header();
    const unsigned axis = std::ranges::max_element(header.items) - std::begin(header.items);
    const std::uint64_t extent = header.items[axis];
    const std::uint64_t grain = std::lcm<std::uint64_t>(header.local_size[axis], compiler::Slice::grain);
    // Each slice must keep every thread busy.
    const std::uint64_t groupItems = std::uint64_t{header.local_size[0]} * header.local_size[1] * header.local_size[2];
    const std::uint64_t across = header.items[(axis + 1) % 3] * header.items[(axis + 2) % 3];
    const std::uint64_t thinnest =
        groupsPerThread * sliceThreads_ * std::max(groupItems, compiler::Slice::grain) / across;
    const std::uint64_t thickness = (std::max(thinnest, extent / mostSlices) / grain + 1) * grain;

    for (part.slice.axis = axis; choice.provisional && part.slice.begin + 2 * thickness <= extent;) {
        part.slice.end = part.slice.begin + thickness;
        const std::uint64_t start = nanoseconds();
        issueTimed(stream, *choice.code, part);
        part.slice.begin = part.slice.end;
        choice = variants_->select(part);
        if (nanoseconds() - start < shortestSlice)
            break;
    }
    part.slice.end = UINT64_MAX;
    // A fraction of a launch tells nothing about which tuned variant is faster.
    if (choice.provisional)
        issueTimed(stream, *choice.code, part);
    else
        stream.launch(*choice.code, part);
}

void LaunchAction::issueTimed(Stream& stream, const Code& code, const compiler::Launch& part) {
    std::shared_ptr<Fence> fence = stream.fence(true);
    const std::uint64_t start = nanoseconds();
    stream.launch(code, part);
    if (fence)
        measurements_.push_back({&code, part, std::move(fence), stream.fence(true)});
    else
        variants_->report(code, part, std::chrono::nanoseconds(nanoseconds() - start));
}

void LaunchAction::conclude() {
    for (const auto& [code, part, start, end] : measurements_)
        variants_->report(*code, part, std::chrono::nanoseconds(end->time() - start->time()));
    if (printf_)
        printf_->print();
}

} // namespace weft::core
