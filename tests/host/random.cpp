#include "host/random.hpp"

#include <algorithm>
#include <cstring>

namespace host {

void Random::fill(void* data, size_t bytes) {
    for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        const uint64_t value = bits();
        std::memcpy(static_cast<char*>(data) + done, &value, std::min(sizeof value, bytes - done));
    }
}

} // namespace host
