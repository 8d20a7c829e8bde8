#include "core/program.hpp"

#include "core/cached_compile.hpp"
#include "core/trace.hpp"
#include "support/debugging.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <optional>

namespace weft::core {
namespace {

std::vector<Device*> devicesOf(const Context& context) {
    std::vector<Device*> devices;
    for (const Ref<Device>& device : context.devices())
        devices.push_back(device.get());
    return devices;
}

bool linkable(const Build& build) {
    return build.binary.type() == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
           build.binary.type() == CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

std::string withAddedOptions(std::string options) {
    if (!settings().buildOptions.empty())
        options += ' ' + settings().buildOptions;
    // The checker's reports name lines and variables.
    return checking() ? options + " -g" : options;
}

/// The line of a log that best says why a build failed.
std::string_view firstError(std::string_view log) {
    const std::size_t error = log.find("error");
    // With no newline before it, npos + 1 is the start.
    const std::size_t start = error == std::string_view::npos ? 0 : log.rfind('\n', error) + 1;
    return log.substr(start, log.find('\n', start) - start);
}

/// `shared` carries the executable from one device to the next, which usually gets the same bitcode.
std::shared_ptr<ProgramCode> findOrMakeCode(Device& device, const std::string& bitcode,
                                            std::shared_ptr<const compiler::Executable>& shared) {
    std::shared_ptr<ProgramCode> code = device.recentPrograms().find(bitcode);
    if (!code) {
        if (!shared || shared->bitcode() != bitcode)
            shared = std::make_shared<const compiler::Executable>(bitcode);
        code = std::make_shared<ProgramCode>(device, shared);
        device.recentPrograms().add(code);
    }
    return code;
}

/// Turns a compiler's result into a build.
Build assemble(Device& device, compiler::Built built, cl_program_binary_type type,
               std::shared_ptr<const compiler::Executable>& shared) {
    Build build;
    build.status = CL_BUILD_ERROR;
    build.log = std::move(built.log);
    if (built.bitcode.empty())
        return build;
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        try {
            build.executable = make<DeviceProgram>(device, findOrMakeCode(device, built.bitcode, shared));
        } catch (const Error& error) {
            if (error.code() != CL_BUILD_PROGRAM_FAILURE)
                throw;
            build.log += error.what();
            return build;
        }
    }
    build.status = CL_BUILD_SUCCESS;
    build.binary = {type, built.bitcode};
    return build;
}

} // namespace

Program::Program(Context& context, std::span<Device* const> devices)
    : ContextObject(context), origin_(Origin::Link), devices_(devices.begin(), devices.end()),
      builds_(devices.size(), std::make_shared<const Build>()) {}

Program::Program(Context& context, std::string source, Origin origin) : Program(context, devicesOf(context)) {
    origin_ = origin;
    if (origin == Origin::Spirv)
        specialized_.emplace(source);
    (origin == Origin::Spirv ? spirv_ : source_) = std::move(source);
}

Program::Program(Context& context, std::span<Device* const> devices, std::vector<Binary> binaries)
    : Program(context, devices) {
    origin_ = Origin::Binary;
    for (std::size_t index = 0; index < binaries.size(); ++index) {
        Build build;
        build.binary = std::move(binaries[index]);
        builds_[index] = std::make_shared<const Build>(std::move(build));
    }
}

std::size_t Program::indexOf(const Device& device) const {
    return std::ranges::find(devices_, &device) - devices_.begin();
}

bool Program::has(const Device& device) const {
    return indexOf(device) < devices_.size();
}

std::shared_ptr<const Build> Program::buildOn(const Device& device) const {
    const std::scoped_lock lock(mutex_);
    for (const Device* whole = &device; whole; whole = whole->parent())
        if (has(*whole) && (builds_[indexOf(*whole)]->status != CL_BUILD_NONE || origin_ == Origin::Binary))
            return builds_[indexOf(*whole)];
    return std::make_shared<const Build>();
}

void Program::setBuild(const Device& device, std::shared_ptr<const Build> build) {
    const std::scoped_lock lock(mutex_);
    builds_[indexOf(device)].swap(build);
}

Ref<DeviceProgram> Program::anyExecutable() const {
    for (const Device* device : devices_)
        if (Ref<DeviceProgram> executable = buildOn(*device)->executable)
            return executable;
    fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
}

/// Marks the builds as under way, and returns what they were.
std::vector<std::shared_ptr<const Build>> Program::beginBuild(std::span<Device* const> devices,
                                                              const std::string& options) {
    auto underWay = std::make_shared<Build>();
    underWay->status = CL_BUILD_IN_PROGRESS;
    underWay->options = options;

    const std::scoped_lock lock(mutex_);
    require(kernels_ == 0, CL_INVALID_OPERATION, "the program still has {} kernel objects", kernels_.load());
    std::vector<std::shared_ptr<const Build>> before;
    for (const Device* device : devices) {
        before.push_back(builds_[indexOf(*device)]);
        require(before.back()->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
                "another thread is building the program");
    }
    for (const Device* device : devices)
        builds_[indexOf(*device)] = underWay;
    return before;
}

void Program::produce(std::span<Device* const> devices, const std::string& options, cl_program_binary_type type,
                      cl_int failure, Step step) {
    const trace::Span span({.category = "build", .step = "build program", .options = options, .bytes = source_.size()});
    const auto before = beginBuild(devices, options);
    std::shared_ptr<const compiler::Executable> shared;
    std::optional<Error> firstFailure;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        Device& device = *devices[index];
        Build build;
        cl_int code = failure;
        try {
            build = assemble(device, step(device, *before[index]), type, shared);
        } catch (...) {
            const Error error = currentError();
            build.status = CL_BUILD_ERROR;
            build.log = error.what();
            const bool badOptions = error.code() == CL_INVALID_COMPILER_OPTIONS && failure == CL_BUILD_PROGRAM_FAILURE;
            code = badOptions ? CL_INVALID_BUILD_OPTIONS : error.code();
        }
        build.options = options;
        if (build.status == CL_BUILD_ERROR) {
            if (!firstFailure)
                firstFailure.emplace(code, std::string(firstError(build.log)));
            if (origin_ == Origin::Binary)
                build.binary = before[index]->binary;
        }
        setBuild(device, std::make_shared<const Build>(std::move(build)));
    }
    if (firstFailure)
        throw *firstFailure; // NOLINT(misc-throw-by-value-catch-by-reference)
}

void Program::specialize(cl_uint id, std::span<const std::byte> value) {
    require(origin_ == Origin::Spirv, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    const std::scoped_lock lock(mutex_);
    specialized_->specialize(id, value);
}

compiler::Built Program::compileFor(const Device& device, const std::string& given,
                                    std::span<const compiler::Header> headers) const {
    const std::string options = withAddedOptions(given);
    if (origin_ == Origin::Source)
        return compileCached(source_, options, headers, device.dialect());
    require(device.info().spirv, CL_INVALID_OPERATION, "{} does not take SPIR-V", device.info().name);
    std::unique_lock lock(mutex_);
    const std::string spirv(specialized_->bytes());
    lock.unlock();
    return translateCached(spirv, options, device.dialect());
}

void Program::build(std::span<Device* const> devices, const std::string& options) {
    require(origin_ != Origin::Link, CL_INVALID_OPERATION, "a linked program cannot be built again");
    produce(devices, options, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_BUILD_PROGRAM_FAILURE,
            [&](Device& device, const Build& before) {
                if (origin_ != Origin::Binary)
                    return compileFor(device, options, {});
                compiler::Built stored;
                stored.bitcode = before.binary.bitcode();
                return stored;
            });
}

void Program::compile(std::span<Device* const> devices, const std::string& options,
                      std::span<const compiler::Header> headers) {
    require(origin_ == Origin::Source || origin_ == Origin::Spirv, CL_INVALID_OPERATION, "the program has no source");
    produce(devices, options, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_COMPILE_PROGRAM_FAILURE,
            [&](Device& device, const Build&) { return compileFor(device, options, headers); });
}

void Program::link(std::span<Program* const> inputs, const std::string& options) {
    const bool library = compiler::createsLibrary(options);
    std::vector<Device*> targets;
    std::vector<std::vector<std::shared_ptr<const Build>>> objects(devices_.size());
    for (Device* device : devices_) {
        auto& found = objects[indexOf(*device)];
        for (const Program* input : inputs)
            if (auto build = input->buildOn(*device); linkable(*build))
                found.push_back(std::move(build));
        require(found.empty() || found.size() == inputs.size(), CL_INVALID_OPERATION,
                "only {} of the {} programs are compiled objects or libraries for {}", found.size(), inputs.size(),
                device->info().name);
        if (!found.empty())
            targets.push_back(device);
    }
    require(!targets.empty(), CL_INVALID_OPERATION, "none of the programs is a compiled object or a library");

    produce(targets, options, library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            CL_LINK_PROGRAM_FAILURE, [&](Device& device, const Build&) {
                std::vector<std::string_view> bitcodes;
                for (const auto& object : objects[indexOf(device)])
                    bitcodes.emplace_back(object->binary.bitcode());
                return compiler::link(bitcodes, options);
            });
}

} // namespace weft::core
