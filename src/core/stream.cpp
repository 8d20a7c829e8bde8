#include "core/stream.hpp"

#include "support/error.hpp"

namespace weft::core {

void Stream::issue(const Operation& operation) {
    if (const auto* transfer = std::get_if<Copy>(&operation))
        return copy(*transfer);
    if (const auto* pattern = std::get_if<Fill>(&operation))
        return fill(*pattern);
    const auto& dispatch = std::get<Dispatch>(operation);
    try {
        launch(*dispatch.code, dispatch.launch);
    } catch (const Error& error) {
        fail(error.code(), "the kernel {}: {}", dispatch.name, error.what());
    }
}

} // namespace weft::core
