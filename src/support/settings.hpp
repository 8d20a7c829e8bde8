#pragma once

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

} // namespace weft
