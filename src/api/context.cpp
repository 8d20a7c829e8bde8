#include "api/platform.hpp"
#include "api/reply.hpp"

namespace weft::api {
namespace {

std::vector<cl_context_properties> readContextProperties(const cl_context_properties* properties) {
    return readProperties(properties, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
        if (name == CL_CONTEXT_PLATFORM)
            checkPlatform(reinterpret_cast<cl_platform_id>(value));
        if (name == CL_CONTEXT_INTEROP_USER_SYNC)
            require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
                    "CL_CONTEXT_INTEROP_USER_SYNC is {}, which is not a boolean", value);
        return name == CL_CONTEXT_PLATFORM || name == CL_CONTEXT_INTEROP_USER_SYNC;
    });
}

void answer(const Context& context, const Reply& reply) {
    switch (reply.query()) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply.as<cl_uint>(context.userReferences());
    case CL_CONTEXT_NUM_DEVICES: return reply.as<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES: return reply.list(handlesOf(context.devices()));
    case CL_CONTEXT_PROPERTIES: return reply.list(context.properties());
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* handles,
                           Context::Notify notify, void* userData, cl_int* status) {
    return guard(nullptr, status, [&] {
        auto list = readContextProperties(properties);
        checkCallback(notify, userData);
        std::vector<Ref<Device>> devices;
        for (cl_device_id handle : nonEmptyListOf(count, handles, "devices"))
            if (const Ref<Device> device = &as<Device>(handle); std::ranges::find(devices, device) == devices.end())
                devices.push_back(device);
        return publish(make<Context>(std::move(devices), std::move(list), notify, userData));
    });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Context::Notify notify,
                                   void* userData, cl_int* status) {
    return guard(nullptr, status, [&] {
        auto list = readContextProperties(properties);
        checkCallback(notify, userData);
        const std::vector<Device*> devices = devicesOfType(type);
        return publish(
            make<Context>(std::vector<Ref<Device>>(devices.begin(), devices.end()), std::move(list), notify, userData));
    });
}

cl_int clRetainContext(cl_context handle) {
    return retain<Context>(handle);
}

cl_int clReleaseContext(cl_context handle) {
    return release<Context>(handle);
}

cl_int clGetContextInfo(cl_context handle, cl_context_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Context>(handle), {query, capacity, value, size}); });
}

cl_int clSetContextDestructorCallback(cl_context handle, DestructorCallbacks<cl_context>::Function function,
                                      void* userData) {
    return guard(handle, [&] {
        auto& context = as<Context>(handle);
        require(function, CL_INVALID_VALUE, "pfn_notify is null");
        context.destructorCallbacks().add(function, userData);
    });
}

} // extern "C"

} // namespace weft::api
