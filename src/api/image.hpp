#pragma once

#include "api/memory.hpp"
#include "core/image.hpp"

namespace weft::api {

inline Image& asImage(Memory& memory) {
    require(!memory.isBuffer(), CL_INVALID_MEM_OBJECT, "a buffer was given for an image");
    return static_cast<Image&>(memory);
}

} // namespace weft::api
