#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace weft {

/// The settings of settings.def as the environment gave them; one that is unset is empty.
struct Settings {
#define WEFT_SETTING(member, variable, help) std::string member;
#include "support/settings.def"
#undef WEFT_SETTING
};

/// Reads the environment on first use.
const Settings& settings();

/// A setting that is a whole number from `least` to `most`. Any other text is ignored, with a warning.
std::optional<std::uint64_t> numberSetting(std::string Settings::* setting, std::uint64_t least, std::uint64_t most);

} // namespace weft
