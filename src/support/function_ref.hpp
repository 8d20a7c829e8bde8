#pragma once

#include <type_traits>
#include <utility>

namespace weft {

template <typename Signature>
class FunctionRef;

/// A callable that is borrowed for the length of a call. Unlike std::function, it never allocates.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
public:
    template <typename Callable>
        requires(!std::is_same_v<Callable, FunctionRef>)
    FunctionRef(const Callable& callable)
        : callable_(&callable), call_([](const void* erased, Args... arguments) -> Result {
              return (*static_cast<const Callable*>(erased))(std::forward<Args>(arguments)...);
          }) {}

    Result operator()(Args... arguments) const { return call_(callable_, std::forward<Args>(arguments)...); }

private:
    const void* callable_;
    Result (*call_)(const void*, Args...);
};

} // namespace weft
