#pragma once

#include "host/device.hpp"

#include <CLI/CLI.hpp>

namespace host {

/// The exit status that CTest and Automake read as "skipped".
constexpr int skippedStatus = 77;

inline void addDeviceOptions(CLI::App& app, DeviceChoice& choice) {
    app.add_option("--vendors", choice.vendors, "A folder of .icd files, in place of the system's")
        ->check(CLI::ExistingPath);
    app.add_option("--platform", choice.platform, "A part of the platform's name");
    app.add_option("--device", choice.type, "The type of device")->check(CLI::IsMember({"cpu", "gpu", "all"}));
    app.add_option("--index", choice.index, "Which of the matching devices, from 0");
}

} // namespace host
