#include "support/settings.hpp"

#include <cstdlib>

namespace weft {
namespace {

std::string environment(const char* variable) {
    const char* value = secure_getenv(variable);
    return value ? value : "";
}

} // namespace

const Settings& settings() {
    // Never destroyed: worker threads may outlive static destructors.
    static const Settings* const instance = new Settings{
#define WEFT_SETTING(member, variable, help) .member = environment(variable),
#include "support/settings.def"
#undef WEFT_SETTING
    };
    return *instance;
}

} // namespace weft
