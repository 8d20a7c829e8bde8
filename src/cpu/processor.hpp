#pragma once

#include <string>

namespace weft::cpu {

struct Processor {
    std::string name = "CPU";
    std::string vendor = "Unknown";
    /// The vendor's PCI id.
    unsigned vendorId = 0;
    unsigned megahertz = 0;
};

Processor identifyProcessor();

} // namespace weft::cpu
