#include "cuda/context.hpp"

#include "support/error.hpp"

namespace weft::cuda {

int Context::attribute(Attribute name) const {
    int value = 0;
    check(driver().deviceAttribute(&value, name, device_), "describe itself");
    return value;
}

Context::Current::Current(Context& context) {
    require(pass_.granted(), CL_DEVICE_NOT_AVAILABLE, "the process is exiting");
    std::call_once(context.created_, [&] {
        check(driver().createContext(&context.handle_, sleepingContext, context.device_), "create a context");
        pop();
        ExitPass::outrankDriver();
    });
    check(driver().pushContext(context.handle_), "enter its context");
}

Context::Current::~Current() {
    pop();
}

void Context::pop() noexcept {
    ContextHandle popped = nullptr;
    driver().popContext(&popped);
}

} // namespace weft::cuda
