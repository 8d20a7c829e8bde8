#pragma once

#include "api/boundary.hpp"

#include <string>
#include <vector>

namespace weft::api {

/// A version of OpenCL, as the platform and the devices spell it.
std::string versionText(cl_version version);

/// The one platform.
cl_platform_id platform();
void checkPlatform(cl_platform_id handle);

/// GPUs come first, and the first device is the default. Throws CL_INVALID_DEVICE_TYPE or CL_DEVICE_NOT_FOUND.
std::vector<Device*> devicesOfType(cl_device_type type);

/// The table through which the ICD loader calls.
const void* entryPoints();

} // namespace weft::api
