#pragma once

#include "cpu/codegen/backend.hpp"
#include "cpu/codegen/schedule.hpp"

#include <string_view>

namespace weft::cpu {

std::unique_ptr<const Code> loadCode(const Schedule& schedule, std::string_view object);

} // namespace weft::cpu
