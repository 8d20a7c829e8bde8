#include "cpu/processor.hpp"

#include <cstdlib>
#include <fstream>
#include <map>

namespace weft::cpu {
namespace {

/// The first processor's lines of /proc/cpuinfo. Reading on would make the kernel ask every core for its frequency.
std::map<std::string, std::string> firstProcessor() {
    std::map<std::string, std::string> fields;
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty() && !line.starts_with("flags");)
        if (const std::size_t colon = line.find(": "); colon != std::string::npos)
            fields[line.substr(0, line.find_last_not_of(" \t:", colon) + 1)] = line.substr(colon + 2);
    return fields;
}

} // namespace

Processor identifyProcessor() {
    auto fields = firstProcessor();
    Processor processor;
    if (const std::string& name = fields["model name"]; !name.empty())
        processor.name = name;
    if (const std::string& vendor = fields["vendor_id"]; !vendor.empty())
        processor.vendor = vendor;
    else if (fields["CPU implementer"] == "0x41")
        processor.vendor = "ARM";

    const std::map<std::string, unsigned> vendorIds = {
        {"GenuineIntel", 0x8086}, {"AuthenticAMD", 0x1022}, {"HygonGenuine", 0x1d94}, {"ARM", 0x13b5}};
    if (const auto found = vendorIds.find(processor.vendor); found != vendorIds.end())
        processor.vendorId = found->second;

    // Virtual machines have no cpufreq.
    unsigned kilohertz = 0;
    std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >> kilohertz;
    processor.megahertz = kilohertz != 0 ? kilohertz / 1000 : std::strtoul(fields["cpu MHz"].c_str(), nullptr, 10);
    return processor;
}

} // namespace weft::cpu
