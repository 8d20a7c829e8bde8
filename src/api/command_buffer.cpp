// cl_khr_command_buffer and its mutable dispatch, but for the functions that record.
#include "core/command_buffer.hpp"

#include "api/arguments.hpp"
#include "api/commands.hpp"
#include "api/reply.hpp"

namespace weft::api {
namespace {

CommandBuffer::Options readOptions(const cl_properties* properties) {
    CommandBuffer::Options options;
    options.properties = readProperties(properties, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
        if (name == CL_COMMAND_BUFFER_FLAGS_KHR)
            options.flags = value;
        else if (name == CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR)
            options.assertions = value;
        else
            return false;
        return true;
    });
    checkBits(options.flags, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR, "flags");
    checkBits(options.assertions, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR, "assertions");
    return options;
}

Queue& queueFor(const CommandBuffer& buffer, cl_uint count, const cl_command_queue* handles) {
    if (listOf(count, handles, "queues").empty())
        return buffer.queue();
    require(count == 1, CL_INVALID_VALUE, "a command buffer runs on one queue, not {}", count);
    auto& queue = within<Queue>(buffer.context(), asHostQueue(*handles).handle());
    require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE,
            "the command buffer was recorded for another device");
    return queue;
}

void checkUpdatable(const MutableCommand& command, const khr::MutableDispatchConfig& config) {
    const auto check = [&](bool changed, cl_mutable_dispatch_fields_khr field, const char* name) {
        require(!changed || (command.updatableFields() & field) != 0, CL_INVALID_OPERATION,
                "the launch's updatable fields do not include its {}", name);
    };
    check(config.offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, "offset");
    check(config.global, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, "global size");
    check(config.local, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, "local size");
    check(config.argumentCount != 0 || config.sharedArgumentCount != 0, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, "arguments");
    check(config.executionInfoCount != 0, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, "execution information");
}

bool hasUniformGroups(const Range& range) {
    return std::ranges::equal(range.global, range.local, [](size_t all, size_t group) { return all % group == 0; });
}

MutableCommand::State updated(const MutableCommand::State& old, const khr::MutableDispatchConfig& config,
                              Device& device) {
    const auto kernel = make<Kernel>(*old.step->kernel);
    for (const auto& [index, bytes, value] : listOf(config.argumentCount, config.arguments, "arg_list"))
        setArgument(*kernel, index, bytes, value);
    for (const auto& argument : listOf(config.sharedArgumentCount, config.sharedArguments, "arg_svm_list"))
        setSharedPointer(*kernel, argument.arg_index, argument.arg_value);
    for (const auto& [name, bytes, value] : listOf(config.executionInfoCount, config.executionInfos, "exec_info_list"))
        setExecutionInfo(*kernel, name, bytes, value);

    const Range& before = old.step->range;
    require(config.dimensions == 0 || config.dimensions == before.dimensions, CL_INVALID_OPERATION,
            "work_dim cannot change from {} to {}", before.dimensions, config.dimensions);
    const size_t* local = old.localSizeGiven && !config.local ? before.local.data() : config.local;
    const Range range =
        rangeFor(*kernel, device, before.dimensions, config.offset ? config.offset : before.offset.data(),
                 config.global ? config.global : before.global.data(), local);
    require(!old.localSizeGiven || range.empty() || before.empty() ||
                hasUniformGroups(range) == hasUniformGroups(before),
            CL_INVALID_OPERATION, "an update cannot change whether the local size divides the global size");
    return {std::make_shared<Step>(device, kernel, range), local != nullptr};
}

/// Prepares every update before it makes any, so that a failure changes nothing.
void update(CommandBuffer& buffer, std::span<const cl_uint> types, std::span<const void*> configs) {
    require(buffer.state() != CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
            "the command buffer has not been finalized");
    require((buffer.options().flags & CL_COMMAND_BUFFER_MUTABLE_KHR) != 0, CL_INVALID_OPERATION,
            "the command buffer was made without CL_COMMAND_BUFFER_MUTABLE_KHR");
    CommandBuffer::Updates updates;
    for (std::size_t index = 0; index < configs.size(); ++index) {
        require(types[index] == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR, CL_INVALID_VALUE,
                "config_types[{}] is unknown", index);
        require(configs[index], CL_INVALID_VALUE, "configs[{}] is null", index);
        const auto& config = *static_cast<const khr::MutableDispatchConfig*>(configs[index]);
        auto& command = as<MutableCommand>(config.command);
        require(&command.buffer() == &buffer, CL_INVALID_MUTABLE_COMMAND_KHR,
                "the command belongs to another command buffer");
        checkUpdatable(command, config);
        MutableCommand::State& state = updates.try_emplace(&command, command.state()).first->second;
        state = updated(state, config, buffer.queue().device());
    }
    buffer.update(updates);
}

void answer(const CommandBuffer& buffer, const Reply& reply) {
    switch (reply.query()) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply.as<cl_uint>(1);
    case CL_COMMAND_BUFFER_QUEUES_KHR: return reply.as<cl_command_queue>(buffer.queue().handle());
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return reply.as<cl_uint>(buffer.userReferences());
    case CL_COMMAND_BUFFER_STATE_KHR: return reply.as<cl_command_buffer_state_khr>(buffer.state());
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return reply.list(buffer.options().properties);
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return reply.as<cl_context>(buffer.context().handle());
    default: reply.unknown();
    }
}

void answer(const MutableCommand& command, const Reply& reply) {
    const MutableCommand::State state = command.state();
    const Range& range = state.step->range;
    const auto sizes = [&](const Sizes& all) { reply.list(std::span(all).first(range.dimensions)); };
    switch (reply.query()) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return reply.as<cl_command_queue>(command.buffer().queue().handle());
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return reply.as<cl_command_buffer_khr>(command.buffer().handle());
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: return reply.as<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR: return reply.list(command.properties());
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return reply.as<cl_kernel>(command.kernel().handle());
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return reply.as<cl_uint>(range.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return sizes(range.offset);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return sizes(range.global);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return sizes(state.localSizeGiven ? range.local : Sizes{});
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint count, const cl_command_queue* queues,
                                               const cl_command_buffer_properties_khr* properties, cl_int* status) {
    return guard(count != 0 && queues ? *queues : nullptr, status, [&] {
        require(count == 1, CL_INVALID_VALUE, "a command buffer records to one queue, not {}", count);
        requirePointer(queues, "queues");
        Queue& queue = asHostQueue(*queues);
        return publish(make<CommandBuffer>(queue, readOptions(properties)));
    });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr handle) {
    return retain<CommandBuffer>(handle);
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr handle) {
    return release<CommandBuffer>(handle);
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr handle) {
    return guard(handle, [&] { as<CommandBuffer>(handle).finalize(); });
}

cl_int clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue* queues, cl_command_buffer_khr handle,
                                 cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(handle, [&] {
        auto& buffer = as<CommandBuffer>(handle);
        const Enqueue enqueue(queueFor(buffer, count, queues).handle(), waitCount, waitList, event);
        enqueue.submit<ReplayAction>(CL_COMMAND_COMMAND_BUFFER_KHR, buffer.recording());
    });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_command_buffer_info_khr query, size_t capacity,
                                 void* value, size_t* size) {
    return guard(handle, [&] { answer(as<CommandBuffer>(handle), {query, capacity, value, size}); });
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr handle, cl_mutable_command_info_khr query, size_t capacity,
                                  void* value, size_t* size) {
    return guard(handle, [&] { answer(as<MutableCommand>(handle), {query, capacity, value, size}); });
}

} // extern "C"

} // namespace weft::api

cl_int khr::clUpdateMutableCommandsKHR(cl_command_buffer_khr handle, cl_uint count, const cl_uint* types,
                                       const void** configs) {
    using namespace weft::api;
    return guard(handle, [&] {
        auto& buffer = as<CommandBuffer>(handle);
        update(buffer, listOf(count, types, "config_types"), listOf(count, configs, "configs"));
    });
}
