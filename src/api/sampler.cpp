#include "core/sampler.hpp"

#include "api/boundary.hpp"
#include "api/reply.hpp"

namespace weft::api {
namespace {

cl_sampler createSampler(Context& context, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
                         std::vector<cl_sampler_properties> properties) {
    require(normalized <= CL_TRUE, CL_INVALID_VALUE, "normalized_coords is {}, which is not a boolean", normalized);
    require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
            "{:#x} is not an addressing mode", addressing);
    require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE, "{:#x} is not a filter mode",
            filter);
    const SamplerState state{normalized == CL_TRUE, static_cast<cl_addressing_mode>(addressing),
                             static_cast<cl_filter_mode>(filter)};
    return publish(make<Sampler>(context, state, std::move(properties)));
}

void answer(const Sampler& sampler, const Reply& reply) {
    switch (reply.query()) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply.as<cl_uint>(sampler.userReferences());
    case CL_SAMPLER_CONTEXT: return reply.as<cl_context>(sampler.context().handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return reply.as<cl_bool>(sampler.state().normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return reply.as<cl_addressing_mode>(sampler.state().addressing);
    case CL_SAMPLER_FILTER_MODE: return reply.as<cl_filter_mode>(sampler.state().filter);
    case CL_SAMPLER_PROPERTIES: return reply.list(sampler.properties());
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* status) {
    return guard(context, status,
                 [&] { return createSampler(as<Context>(context), normalized, addressing, filter, {}); });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* properties, cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        cl_ulong normalized = CL_TRUE;
        cl_ulong addressing = CL_ADDRESS_CLAMP;
        cl_ulong filter = CL_FILTER_NEAREST;
        auto list =
            readProperties(properties, CL_INVALID_VALUE, [&](cl_sampler_properties name, cl_sampler_properties value) {
                switch (name) {
                case CL_SAMPLER_NORMALIZED_COORDS: normalized = value; return true;
                case CL_SAMPLER_ADDRESSING_MODE: addressing = value; return true;
                case CL_SAMPLER_FILTER_MODE: filter = value; return true;
                default: return false;
                }
            });
        return createSampler(context, normalized, addressing, filter, std::move(list));
    });
}

cl_int clRetainSampler(cl_sampler handle) {
    return retain<Sampler>(handle);
}

cl_int clReleaseSampler(cl_sampler handle) {
    return release<Sampler>(handle);
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Sampler>(handle), {query, capacity, value, size}); });
}

} // extern "C"

} // namespace weft::api
