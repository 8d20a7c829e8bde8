// Takes measurements, each in a child process that loads one driver.
#pragma once

#include "workload.hpp"

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

namespace bench {

struct Measurement {
    /// Milliseconds, unless the row's name says otherwise.
    double value = 0;
    std::vector<Digest> outputs = {};
    /// Why there is no value.
    std::string problem = {};
    bool unsupported = false;
};

// NOLINTBEGIN(readability-identifier-naming): the JSON library looks for these names.
void to_json(nlohmann::json& json, const Measurement& measurement);
void from_json(const nlohmann::json& json, Measurement& measurement);
// NOLINTEND(readability-identifier-naming)

struct Driver {
    std::string name;
    host::DeviceChoice choice = {};
    /// Empty when the run starts, and removed when it ends.
    std::filesystem::path cache = {};
};

struct Effort {
    double warmUpSeconds = 0.15;
    double measureSeconds = 0.2;
    unsigned timeoutSeconds = 120;
    /// If it is not empty, a file that is locked during launches.
    std::string lock = {};
};

/// "platform: device (driver version)", or nothing if the driver has no such device.
std::optional<std::string> identify(const Driver& driver);

/// The median time of the workload's steps at each size, once the driver has warmed up.
std::vector<Measurement> measureSteadyState(const Driver& driver, const Workload& workload,
                                            const std::vector<size_t>& sizes, const Effort& effort);

/// From source to the first result: with an empty cache, then in a new process with what that left.
std::vector<Measurement> measureFirstResult(Driver driver, const Workload& workload, const Effort& effort);

/// One run with an empty cache: its time, then the MiB by which it raised the process's peak. `tuned` has Weft build
/// its tuned variants at once, which it otherwise does in the background.
std::vector<Measurement> measureGrowth(Driver driver, const Workload& workload, size_t size, bool tuned,
                                       const Effort& effort);

/// Loading the driver and listing its devices: the time, then the MiB that stay resident.
std::vector<Measurement> measureListing(const Driver& driver, const Effort& effort);

} // namespace bench
