#include "cuda/context.hpp"

namespace weft::cuda {

int Context::attribute(Attribute name) const {
    int value = 0;
    check(driver().deviceAttribute(&value, name, device_), "describe itself");
    return value;
}

Context::Current::Current(Context& context) {
    std::call_once(context.created_, [&] {
        check(driver().createContext(&context.handle_, 0, context.device_), "create a context");
        pop();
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
