#include "support/debugging.hpp"

#include "support/settings.hpp"

#include <fstream>

namespace weft {

bool checking() {
    static const bool on = numberSetting(&Settings::check, 0, 1) == 1;
    return on;
}

bool underDebugger() {
    static const bool traced = [] {
        std::ifstream status("/proc/self/status");
        for (std::string line; std::getline(status, line);)
            if (line.starts_with("TracerPid:"))
                return !line.ends_with("\t0");
        return false;
    }();
    return traced;
}

} // namespace weft
