#pragma once

#include "api/memory.hpp"
#include "core/image.hpp"

namespace weft::api {

inline Image& asImage(Memory& memory) {
    require(!memory.isBuffer() && memory.type() != CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT,
            "a buffer or a pipe was given for an image");
    return static_cast<Image&>(memory);
}

} // namespace weft::api
