#include "cuda/driver.hpp"

#include "support/error.hpp"
#include "support/log.hpp"

#include <dlfcn.h>

namespace weft::cuda {
namespace {

Driver table;

template <typename Function>
bool bind(void* library, const char* symbol, Function& function) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function)
        log("errors", "no GPU is offered: the CUDA driver is too old to have {}", symbol);
    return function != nullptr;
}

bool openDriver() {
    void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    bool complete = library != nullptr;
#define WEFT_BIND(member, symbol, ...) complete = complete && bind(library, #symbol, table.member);
    WEFT_CUDA_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
    // CUDA 12.8 added a form that does the same in a fraction of the time.
    constexpr const char* quicker = "cuEventElapsedTime_v2";
    if (complete && dlsym(library, quicker))
        bind(library, quicker, table.elapsedMilliseconds);
    return complete;
}

} // namespace

bool driverInstalled() {
    static const bool installed = openDriver();
    return installed;
}

const Driver& driver() {
    return table;
}

void check(Status status, std::string_view action) {
    if (status == Status::Success) [[likely]]
        return;
    const char* text = nullptr;
    driver().errorText(status, &text);
    fail(CL_OUT_OF_RESOURCES, "the GPU failed to {}: {} (CUDA error {})", action, text ? text : "unknown cause",
         static_cast<int>(status));
}

} // namespace weft::cuda
