// What the ICD loader sees of the library.
#include "api/platform.hpp"

#include <CL/cl_icd.h>

#include <cstddef>
#include <string_view>
#include <tuple>

namespace weft::api {
namespace {

/// Fails as an entry point with this result and these parameters does.
template <typename Result, typename... Args>
Result refuse(Result (* /*entryPoint*/)(Args...), const char* function, cl_int code, const char* feature,
              std::type_identity_t<Args>... arguments) {
    const std::tuple all(arguments...);
    const void* subject = nullptr;
    if constexpr (std::is_convertible_v<std::tuple_element_t<0, std::tuple<Args...>>, const void*>)
        subject = std::get<0>(all);
    guard(subject, [&] { fail(code, "{} is not supported", feature); }, function);

    if constexpr (std::is_same_v<Result, cl_int>) {
        return code;
    } else {
        if constexpr (std::is_same_v<std::tuple_element_t<sizeof...(Args) - 1, std::tuple<Args...>>, cl_int*>)
            if (cl_int* status = std::get<sizeof...(Args) - 1>(all))
                *status = code;
        return Result();
    }
}

constexpr cl_icd_dispatch makeTable() {
    cl_icd_dispatch table{};
#define WEFT_ENTRY_POINT(name) table.name = ::name;
#define WEFT_UNSUPPORTED(name, code, feature)                                                                          \
    table.name = [](auto... arguments) { return refuse(cl_api_##name{}, #name, code, feature, arguments...); };
#include "api/entry_points.def"
#undef WEFT_ENTRY_POINT
#undef WEFT_UNSUPPORTED
    table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
    return table;
}

/// The headers' table ends at OpenCL 3.0, and so does all that an older loader reads.
struct DispatchTable {
    cl_icd_dispatch upTo30 = makeTable();
    decltype(&clGetKernelSuggestedLocalWorkSizeKHR) clGetKernelSuggestedLocalWorkSize =
        clGetKernelSuggestedLocalWorkSizeKHR;
};
static_assert(sizeof(cl_icd_dispatch) == offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void*));

void* extensionFunction(std::string_view name) {
    using Entry = std::pair<std::string_view, void*>;
#define WEFT_FUNCTION(function) Entry(#function, reinterpret_cast<void*>(function))
#define WEFT_REVISED(function) Entry(#function, reinterpret_cast<void*>(khr::function))
    const Entry functions[] = {
        WEFT_FUNCTION(clIcdGetPlatformIDsKHR),
        // ocl-icd asks for this one before it has a platform.
        WEFT_FUNCTION(clGetPlatformInfo),
        {"clCreateCommandQueueWithPropertiesKHR", reinterpret_cast<void*>(clCreateCommandQueueWithProperties)},
        {"clCreateProgramWithILKHR", reinterpret_cast<void*>(clCreateProgramWithIL)},
        {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(clGetKernelSubGroupInfo)},
        WEFT_FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR),
        WEFT_FUNCTION(clSetKernelArgDevicePointerEXT),
        WEFT_FUNCTION(clHostMemAllocINTEL),
        WEFT_FUNCTION(clDeviceMemAllocINTEL),
        WEFT_FUNCTION(clSharedMemAllocINTEL),
        WEFT_FUNCTION(clMemFreeINTEL),
        WEFT_FUNCTION(clMemBlockingFreeINTEL),
        WEFT_FUNCTION(clGetMemAllocInfoINTEL),
        WEFT_FUNCTION(clSetKernelArgMemPointerINTEL),
        WEFT_FUNCTION(clEnqueueMemFillINTEL),
        WEFT_FUNCTION(clEnqueueMemsetINTEL),
        WEFT_FUNCTION(clEnqueueMemcpyINTEL),
        WEFT_FUNCTION(clEnqueueMigrateMemINTEL),
        WEFT_FUNCTION(clEnqueueMemAdviseINTEL),
        WEFT_FUNCTION(clCreateCommandBufferKHR),
        WEFT_FUNCTION(clRetainCommandBufferKHR),
        WEFT_FUNCTION(clReleaseCommandBufferKHR),
        WEFT_FUNCTION(clFinalizeCommandBufferKHR),
        WEFT_FUNCTION(clEnqueueCommandBufferKHR),
        WEFT_FUNCTION(clGetCommandBufferInfoKHR),
        WEFT_FUNCTION(clGetMutableCommandInfoKHR),
        WEFT_FUNCTION(clCreateSemaphoreWithPropertiesKHR),
        WEFT_FUNCTION(clEnqueueWaitSemaphoresKHR),
        WEFT_FUNCTION(clEnqueueSignalSemaphoresKHR),
        WEFT_FUNCTION(clGetSemaphoreInfoKHR),
        WEFT_FUNCTION(clGetSemaphoreHandleForTypeKHR),
        WEFT_FUNCTION(clRetainSemaphoreKHR),
        WEFT_FUNCTION(clReleaseSemaphoreKHR),
        WEFT_REVISED(clCommandBarrierWithWaitListKHR),
        WEFT_REVISED(clCommandNDRangeKernelKHR),
        WEFT_REVISED(clCommandCopyBufferKHR),
        WEFT_REVISED(clCommandCopyBufferRectKHR),
        WEFT_REVISED(clCommandFillBufferKHR),
        WEFT_REVISED(clCommandCopyImageKHR),
        WEFT_REVISED(clCommandCopyImageToBufferKHR),
        WEFT_REVISED(clCommandCopyBufferToImageKHR),
        WEFT_REVISED(clCommandFillImageKHR),
        WEFT_REVISED(clCommandSVMMemcpyKHR),
        WEFT_REVISED(clCommandSVMMemFillKHR),
        WEFT_REVISED(clUpdateMutableCommandsKHR),
    };
#undef WEFT_REVISED
#undef WEFT_FUNCTION
    for (const auto& [known, function] : functions)
        if (known == name)
            return function;
    return nullptr;
}

} // namespace

const void* entryPoints() {
    static constexpr DispatchTable table;
    return &table;
}

extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count) {
    return clGetPlatformIDs(capacity, platforms, count);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
    return name ? extensionFunction(name) : nullptr;
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddressForPlatform(cl_platform_id handle, const char* name) {
    return handle == platform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

} // extern "C"

} // namespace weft::api
