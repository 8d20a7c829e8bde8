#include "core/program.hpp"

#include "api/boundary.hpp"
#include "api/reply.hpp"

#include <exception>

namespace weft::api {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

/// The listed devices, which must be among the owner's; all of the owner's if none is listed.
template <typename Owner>
std::vector<Device*> devicesFor(const Owner& owner, cl_uint count, const cl_device_id* handles) {
    std::vector<Device*> devices;
    for (cl_device_id handle : listOf(count, handles, "device_list")) {
        devices.push_back(&as<Device>(handle));
        require(owner.has(*devices.back()), CL_INVALID_DEVICE,
                "device_list[{}] is not among the devices of the context or program", devices.size() - 1);
    }
    if (devices.empty())
        for (const auto& device : owner.devices())
            devices.push_back(&*device);
    return devices;
}

/// Runs a build, and calls back once it has ended, in success or in `failure`.
void buildAndNotify(Program& program, BuildCallback callback, void* userData, cl_int failure,
                    FunctionRef<void()> build) {
    const auto notify = [&] {
        if (callback)
            callback(program.handle(), userData);
    };
    try {
        build();
    } catch (const Error& error) {
        if (error.code() == failure)
            notify();
        throw;
    }
    notify();
}

void requireSpirv(const Context& context) {
    require(std::ranges::any_of(context.devices(), [](const auto& device) { return device->info().spirv; }),
            CL_INVALID_OPERATION, "no device of the context takes SPIR-V");
    require(compiler::spirvTranslator().versions != 0, CL_INVALID_OPERATION,
            "SPIR-V needs llvm-spirv-N on PATH, or WEFT_SPIRV_TRANSLATOR");
}

std::vector<compiler::Header> readHeaders(const Context& context, cl_uint count, const cl_program* programs,
                                          const char** names) {
    listOf(count, names, "header_include_names");
    std::vector<compiler::Header> headers;
    for (cl_program handle : listOf(count, programs, "input_headers")) {
        const char* name = names[headers.size()];
        requirePointer(name, "a header's name");
        headers.push_back({name, within<Program>(context, handle).source()});
    }
    return headers;
}

void answerBinaries(const Program& program, const Reply& reply) {
    auto* const* places =
        static_cast<unsigned char**>(reply.reserve(program.devices().size() * sizeof(unsigned char*)));
    if (!places)
        return;
    for (const Device* device : program.devices())
        if (unsigned char* place = *places++)
            std::ranges::copy(program.buildOn(*device)->binary.bytes(), reinterpret_cast<char*>(place));
}

void answerBinarySizes(const Program& program, const Reply& reply) {
    std::vector<size_t> sizes;
    for (const Device* device : program.devices())
        sizes.push_back(program.buildOn(*device)->binary.bytes().size());
    reply.list(sizes);
}

void answer(const Program& program, const Reply& reply) {
    switch (reply.query()) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply.as<cl_uint>(program.userReferences());
    case CL_PROGRAM_CONTEXT: return reply.as<cl_context>(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES: return reply.as<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES: return reply.list(handlesOf(program.devices()));
    case CL_PROGRAM_SOURCE: return reply.text(program.source());
    case CL_PROGRAM_IL: return reply.list(program.spirv());
    case CL_PROGRAM_BINARY_SIZES: return answerBinarySizes(program, reply);
    case CL_PROGRAM_BINARIES: return answerBinaries(program, reply);
    case CL_PROGRAM_NUM_KERNELS: return reply.as<size_t>(program.anyExecutable()->executable().kernels().size());
    case CL_PROGRAM_KERNEL_NAMES: return reply.text(joinNames(program.anyExecutable()->executable().kernels(), ';'));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        static_cast<void>(program.anyExecutable());
        return reply.as<cl_bool>(CL_FALSE);
    default: reply.unknown();
    }
}

void answer(const Build& build, const Reply& reply) {
    switch (reply.query()) {
    case CL_PROGRAM_BUILD_STATUS: return reply.as<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply.text(build.options);
    case CL_PROGRAM_BUILD_LOG: return reply.text(build.log);
    case CL_PROGRAM_BINARY_TYPE: return reply.as<cl_program_binary_type>(build.binary.type());
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return reply.as<size_t>(build.executable ? build.executable->executable().globalsBytes() : 0);
    default: reply.unknown();
    }
}

} // namespace

extern "C" {

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        nonEmptyListOf(count, strings, "strings");
        std::string source;
        for (cl_uint index = 0; index < count; ++index) {
            require(strings[index], CL_INVALID_VALUE, "strings[{}] is null", index);
            std::string_view piece =
                lengths && lengths[index] != 0 ? std::string_view(strings[index], lengths[index]) : strings[index];
            // Programs often count the terminator in the length.
            while (piece.ends_with('\0'))
                piece.remove_suffix(1);
            source += piece;
        }
        return publish(make<Program>(context, std::move(source)));
    });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* module, size_t length, cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        requireSpirv(context);
        requirePointer(module, "il");
        return publish(
            make<Program>(context, std::string(static_cast<const char*>(module), length), Program::Origin::Spirv));
    });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
    return guard(handle, [&] {
        auto& program = as<Program>(handle);
        requireSpirv(program.context());
        requirePointer(value, "spec_value");
        program.specialize(id, {static_cast<const std::byte*>(value), size});
    });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* deviceHandles,
                                     const size_t* lengths, const unsigned char** contents, cl_int* statuses,
                                     cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        nonEmptyListOf(count, deviceHandles, "device_list");
        const std::vector<Device*> devices = devicesFor(context, count, deviceHandles);
        requirePointer(lengths, "lengths");
        requirePointer(contents, "binaries");
        std::vector<Binary> binaries;
        std::exception_ptr firstFailure;
        for (cl_uint index = 0; index < count; ++index) {
            cl_int code = CL_SUCCESS;
            try {
                require(lengths[index] != 0 && contents[index], CL_INVALID_VALUE, "binaries[{}] is empty", index);
                binaries.push_back(Binary::parse({reinterpret_cast<const char*>(contents[index]), lengths[index]}));
            } catch (const Error& error) {
                code = error.code();
                firstFailure = firstFailure ? firstFailure : std::current_exception();
            }
            if (statuses)
                statuses[index] = code;
        }
        if (firstFailure)
            std::rethrow_exception(firstFailure);
        return publish(make<Program>(context, devices, std::move(binaries)));
    });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count, const cl_device_id* devices,
                                             const char* names, cl_int* status) {
    return guard(handle, status, [&]() -> cl_program {
        const auto& context = as<Context>(handle);
        nonEmptyListOf(count, devices, "device_list");
        devicesFor(context, count, devices);
        requirePointer(names, "kernel_names");
        fail(CL_INVALID_VALUE, "no device has built-in kernels");
    });
}

cl_int clRetainProgram(cl_program handle) {
    return retain<Program>(handle);
}

cl_int clReleaseProgram(cl_program handle) {
    return release<Program>(handle);
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* deviceHandles, const char* options,
                      BuildCallback callback, void* userData) {
    return guardHolding<Program>(handle, [&](Program& program) {
        checkCallback(callback, userData);
        const std::vector<Device*> devices = devicesFor(program, count, deviceHandles);
        buildAndNotify(program, callback, userData, CL_BUILD_PROGRAM_FAILURE,
                       [&] { program.build(devices, options ? options : ""); });
    });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* deviceHandles, const char* options,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        BuildCallback callback, void* userData) {
    return guardHolding<Program>(handle, [&](Program& program) {
        checkCallback(callback, userData);
        const std::vector<Device*> devices = devicesFor(program, count, deviceHandles);
        const auto headers = readHeaders(program.context(), headerCount, headerPrograms, headerNames);
        buildAndNotify(program, callback, userData, CL_COMPILE_PROGRAM_FAILURE,
                       [&] { program.compile(devices, options ? options : "", headers); });
    });
}

cl_program clLinkProgram(cl_context handle, cl_uint count, const cl_device_id* deviceHandles, const char* options,
                         cl_uint inputCount, const cl_program* inputHandles, BuildCallback callback, void* userData,
                         cl_int* status) {
    Ref<Program> program;
    const cl_int code = guard(handle, [&] {
        auto& context = as<Context>(handle);
        checkCallback(callback, userData);
        const std::vector<Device*> devices = devicesFor(context, count, deviceHandles);
        std::vector<Program*> inputs;
        for (cl_program input : nonEmptyListOf(inputCount, inputHandles, "input_programs"))
            inputs.push_back(&within<Program>(context, input));
        program = make<Program>(context, devices);
        program->retainForUser();
        buildAndNotify(*program, callback, userData, CL_LINK_PROGRAM_FAILURE,
                       [&] { program->link(inputs, options ? options : ""); });
    });
    if (status)
        *status = code;
    // A program that failed to link is still returned, for its log.
    if (code == CL_SUCCESS || code == CL_LINK_PROGRAM_FAILURE)
        return program->handle();
    if (program)
        program->releaseForUser();
    return nullptr;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Program>(handle), {query, capacity, value, size}); });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id deviceHandle, cl_program_build_info query, size_t capacity,
                             void* value, size_t* size) {
    return guard(handle, [&] {
        const auto& program = as<Program>(handle);
        const auto& device = as<Device>(deviceHandle);
        require(program.has(device), CL_INVALID_DEVICE, "the device is not one of the program's");
        answer(*program.buildOn(device), {query, capacity, value, size});
    });
}

} // extern "C"

} // namespace weft::api
