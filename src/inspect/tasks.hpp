// The work behind each function of the Inspector. Failures throw.
#pragma once

#include "core/device.hpp"
#include "inspect/inspector.hpp"

namespace weft::inspect {

void listDevices();

/// The device that CompileRequest::device names.
core::Ref<core::Device> findDevice(const std::string& name);

void compile(const CompileRequest& request);

} // namespace weft::inspect
