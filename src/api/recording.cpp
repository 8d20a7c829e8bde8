// The functions that record a command in a command buffer.
#include "api/arguments.hpp"
#include "api/commands.hpp"
#include "core/command_buffer.hpp"

namespace weft::api {
namespace {

/// What all of them have in common, as Enqueue is for the functions that enqueue.
class Record {
public:
    Record(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties, cl_uint waitCount,
           const cl_sync_point_khr* waitList, cl_sync_point_khr* point, cl_mutable_command_khr* handle)
        : buffer_(as<CommandBuffer>(buffer)), properties_(properties), point_(point), handle_(handle) {
        require(!queue, CL_INVALID_COMMAND_QUEUE, "command_queue must be null, since a command buffer has one queue");
        buffer_.checkRecording();
        for (const cl_sync_point_khr earlier :
             listOf(waitCount, waitList, "sync_point_wait_list", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR))
            require(buffer_.has(earlier), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                    "the command buffer has no sync point {}", earlier);
    }

    /// Records the action that `command` would have enqueued.
    template <typename Command, typename... Args>
    void transfer(Command command, Args... arguments) const {
        require(!properties_ || *properties_ == 0, CL_INVALID_VALUE, "only a launch has properties");
        require(!handle_, CL_INVALID_VALUE, "only a launch has a mutable handle");
        std::unique_ptr<Action> action;
        command(Enqueue(buffer_.queue(), action), arguments...);
        add(action ? std::make_shared<Step>(std::move(action)) : nullptr);
    }

    void launch(cl_kernel kernelHandle, cl_uint dimensions, const size_t* offset, const size_t* global,
                const size_t* local) const {
        auto& kernel = within<Kernel>(buffer_.context(), kernelHandle);
        std::optional<cl_mutable_dispatch_fields_khr> fields;
        cl_bitfield assertions = buffer_.options().assertions;
        auto properties = readProperties(properties_, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
            if (name == CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR)
                fields = value;
            else if (name == CL_MUTABLE_DISPATCH_ASSERTS_KHR)
                assertions |= value;
            else
                return false;
            return true;
        });
        checkBits(fields.value_or(0), mutableFields, "updatable fields");
        checkBits(assertions, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR, "assertions");
        require(local || assertions == 0, CL_INVALID_VALUE, "an assertion about the groups needs a local size");

        Device& device = buffer_.queue().device();
        const Range range = rangeFor(kernel, device, dimensions, offset, global, local);
        if ((fields.value_or(0) & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR) == 0)
            checkArgumentsSet(kernel);
        const auto step = std::make_shared<const Step>(device, make<Kernel>(kernel), range);
        const auto command =
            make<MutableCommand>(buffer_, kernel, std::move(properties), fields.value_or(mutableFields),
                                 MutableCommand::State{step, local != nullptr});
        add(step, command);
        if (handle_)
            *handle_ = command->handle();
    }

private:
    void add(std::shared_ptr<const Step> step, Ref<MutableCommand> command = {}) const {
        const cl_sync_point_khr point = buffer_.add(std::move(step), std::move(command));
        if (point_)
            *point_ = point;
    }

    CommandBuffer& buffer_;
    const cl_properties* properties_;
    cl_sync_point_khr* point_;
    cl_mutable_command_khr* handle_;
};

} // namespace
} // namespace weft::api

namespace khr {

using namespace weft::api;

cl_int clCommandBarrierWithWaitListKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                       const cl_properties* properties, cl_uint waitCount,
                                       const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                                       cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle).transfer([](const Enqueue&) {});
    });
}

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                                 cl_kernel kernel, cl_uint dimensions, Triple offset, Triple global, Triple local,
                                 cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                                 cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .launch(kernel, dimensions, offset, global, local);
    });
}

cl_int clCommandCopyBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                              cl_mem source, cl_mem target, size_t sourceOffset, size_t targetOffset, size_t bytes,
                              cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                              cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(copyBuffer, source, target, sourceOffset, targetOffset, bytes);
    });
}

cl_int clCommandCopyBufferRectKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                                  cl_mem source, cl_mem target, Triple sourceOrigin, Triple targetOrigin, Triple region,
                                  size_t sourceRowPitch, size_t sourceSlicePitch, size_t targetRowPitch,
                                  size_t targetSlicePitch, cl_uint waitCount, const cl_sync_point_khr* waitList,
                                  cl_sync_point_khr* point, cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(copyBufferRect, source, target, sourceOrigin, targetOrigin, region, sourceRowPitch,
                      sourceSlicePitch, targetRowPitch, targetSlicePitch);
    });
}

cl_int clCommandFillBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                              cl_mem target, const void* pattern, size_t patternBytes, size_t offset, size_t bytes,
                              cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                              cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(fillBuffer, target, pattern, patternBytes, offset, bytes);
    });
}

cl_int clCommandCopyImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                             cl_mem source, cl_mem target, Triple sourceOrigin, Triple targetOrigin, Triple region,
                             cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                             cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(copyImage, source, target, sourceOrigin, targetOrigin, region);
    });
}

cl_int clCommandCopyImageToBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                     const cl_properties* properties, cl_mem source, cl_mem target, Triple origin,
                                     Triple region, size_t offset, cl_uint waitCount, const cl_sync_point_khr* waitList,
                                     cl_sync_point_khr* point, cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(copyImageToBuffer, source, target, origin, region, offset);
    });
}

cl_int clCommandCopyBufferToImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                     const cl_properties* properties, cl_mem source, cl_mem target, size_t offset,
                                     Triple origin, Triple region, cl_uint waitCount, const cl_sync_point_khr* waitList,
                                     cl_sync_point_khr* point, cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(copyBufferToImage, source, target, offset, origin, region);
    });
}

cl_int clCommandFillImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                             cl_mem image, const void* color, Triple origin, Triple region, cl_uint waitCount,
                             const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                             cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(fillImage, image, color, origin, region);
    });
}

cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                             void* to, const void* from, size_t bytes, cl_uint waitCount,
                             const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                             cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle).transfer(copyShared, to, from, bytes);
    });
}

cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties* properties,
                              void* to, const void* pattern, size_t patternBytes, size_t bytes, cl_uint waitCount,
                              const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                              cl_mutable_command_khr* handle) {
    return guard(buffer, [&] {
        Record(buffer, queue, properties, waitCount, waitList, point, handle)
            .transfer(fillShared, to, pattern, patternBytes, bytes);
    });
}

} // namespace khr
