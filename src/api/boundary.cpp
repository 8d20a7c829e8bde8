#include "api/boundary.hpp"

#include "core/command_buffer.hpp"
#include "core/event.hpp"
#include "core/kernel.hpp"
#include "core/queue.hpp"
#include "core/sampler.hpp"
#include "core/semaphore.hpp"
#include "support/log.hpp"

#include <fmt/format.h>

namespace weft::api {
namespace {

const char* nounFor(cl_int kind) {
    switch (kind) {
    case Device::invalid: return "a device";
    case Context::invalid: return "a context";
    case Queue::invalid: return "a command queue";
    case Memory::invalid: return "a memory object";
    case Sampler::invalid: return "a sampler";
    case Program::invalid: return "a program";
    case Kernel::invalid: return "a kernel";
    case Event::invalid: return "an event";
    case CommandBuffer::invalid: return "a command buffer";
    case MutableCommand::invalid: return "a recorded launch";
    case Semaphore::invalid: return "a semaphore";
    default: return "a platform";
    }
}

template <typename... Kinds>
const Context* contextOf(const void* subject) {
    void* handle = const_cast<void*>(subject);
    if (isHandle(handle, Context::invalid))
        return &as<Context>(static_cast<cl_context>(handle));
    const Context* context = nullptr;
    ((context = isHandle(handle, Kinds::invalid) ? &as<Kinds>(static_cast<Kinds::Handle>(handle)).context() : context),
     ...);
    return context;
}

} // namespace

void failHandle(const void* handle, cl_int kind, cl_int code) {
    require(handle != nullptr, code, "null was given for {}", nounFor(kind));
    fail(code, "{} is not {} of Weft's, or has been released", handle, nounFor(kind));
}

cl_int reportFailure(const char* function, const void* subject, const Error& error) noexcept {
    try {
        const std::string message = fmt::format("{}: {}: {}", function, errorName(error.code()), error.what());
        log("errors", "{}", message);
        if (const Context* context =
                contextOf<Queue, Memory, Sampler, Program, Kernel, Event, CommandBuffer, Semaphore>(subject))
            context->report(message);
    } catch (...) { // NOLINT(bugprone-empty-catch): with no memory for the explanation, the code must do
    }
    return error.code();
}

cl_int reportFailure(const char* function, const void* subject) noexcept {
    try {
        return reportFailure(function, subject, currentError());
    } catch (...) {
        return CL_OUT_OF_HOST_MEMORY;
    }
}

} // namespace weft::api
