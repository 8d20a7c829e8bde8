#include "support/settings.hpp"

#include "support/log.hpp"

#include <charconv>
#include <cstdlib>

namespace weft {
namespace {

std::string environment(const char* variable) {
    const char* value = secure_getenv(variable);
    return value ? value : "";
}

const char* variableOf(std::string Settings::* setting) {
#define WEFT_SETTING(member, variable, help)                                                                           \
    if (setting == &Settings::member)                                                                                  \
        return variable;
#include "support/settings.def"
#undef WEFT_SETTING
    return "";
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

std::optional<std::uint64_t> numberSetting(std::string Settings::* setting, std::uint64_t least, std::uint64_t most) {
    const std::string& text = settings().*setting;
    if (text.empty())
        return std::nullopt;
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && value >= least && value <= most)
        return value;
    warn("ignoring {}={}: it is not a number from {} to {}", variableOf(setting), text, least, most);
    return std::nullopt;
}

} // namespace weft
