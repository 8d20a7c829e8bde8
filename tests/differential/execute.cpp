#include "execute.hpp"

#include "host/guarded_pages.hpp"

#include <cstring>
#include <list>

namespace differential {
namespace {

size_t bytesOf(const Array& array) {
    return array.size * array.element.bits / 8;
}

bool hasNonUniformGroups(const host::Range& range) {
    return !range.local.empty() && !std::ranges::equal(range.global, range.local,
                                                       [](size_t global, size_t local) { return global % local == 0; });
}

std::optional<std::string> missingFeature(const host::Device& device, const Program& program) {
    if (hasNonUniformGroups(program.range) &&
        device.info<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) == CL_FALSE)
        return "no non-uniform groups";
    if (!program.usesSubGroups)
        return std::nullopt;
    if (!device.supports("__opencl_c_subgroups"))
        return "no sub-groups";
    // How a group divides into sub-groups is the driver's choice, and the interpreter knows only Weft's.
    if (program.range.local.size() > 1 && !host::describe(device.id()).starts_with("Weft:"))
        return "unknown layout of sub-groups";
    return std::nullopt;
}

size_t subGroupSize(const host::Device& device, const host::Kernel& kernel, const std::vector<size_t>& local) {
    return host::info<size_t>(clGetKernelSubGroupInfo, kernel, device.id(), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                              local.size() * sizeof(size_t), local.data());
}

Outcome compare(const Array& array, const std::vector<std::byte>& bytes, const std::vector<Scalar>& expected) {
    const size_t elementSize = array.element.bits / 8;
    std::vector<std::string> examples;
    size_t wrong = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
        uint64_t raw = 0;
        std::memcpy(&raw, &bytes[i * elementSize], elementSize);
        if (const Scalar actual = wrap(array.element, raw); actual != expected[i] && wrong++ < 4)
            examples.push_back(fmt::format("{}[{}] is {}, not {}", array.name, i, actual, expected[i]));
    }
    if (wrong == 0)
        return {};
    return {Outcome::WrongResult, fmt::format("{} wrong: {}", wrong, fmt::join(examples, "; "))};
}

} // namespace

Outcome execute(const host::Device& device, const Program& program, const Results& expected) {
    if (const auto missing = missingFeature(device, program))
        return {Outcome::Skipped, *missing};
    const host::Kernel kernel = device.kernel(print(program), "-cl-std=CL3.0 -w");

    std::list<host::GuardedPages> pages;
    std::vector<host::Memory> inputs;
    std::map<size_t, host::Buffer<std::byte>> outputs;
    cl_uint parameter = 0;
    for (size_t number = 0; number < program.arrays.size(); ++number) {
        const Array& array = program.arrays[number];
        if (array.space == Array::Input) {
            std::byte* data = pages.emplace_back(bytesOf(array)).data();
            const size_t elementSize = array.element.bits / 8;
            for (size_t i = 0; i < array.size; ++i) {
                const Scalar value = inputValue(array.element, i);
                std::memcpy(data + (i * elementSize), &value, elementSize);
            }
            kernel.setArgument(parameter++, inputs.emplace_back(pages.back().buffer(device.context())));
        } else if (array.space == Array::Global) {
            kernel.setArgument(parameter++,
                               outputs.emplace(number, device.buffer<std::byte>(bytesOf(array))).first->second);
        } else if (array.space == Array::LocalParameter) {
            kernel.setArgument(parameter++, host::Local{bytesOf(array)});
        }
    }
    for (const Variable& variable : program.variables)
        if (variable.argument)
            host::check(clSetKernelArg(kernel, parameter++, variable.type.bits / 8, &*variable.argument));
    kernel.run(program.range);

    const Results wanted =
        program.usesSubGroups ? interpret(program, subGroupSize(device, kernel, program.range.local)) : expected;
    for (const auto& [number, buffer] : outputs)
        if (Outcome outcome = compare(program.arrays[number], buffer.read(), wanted.at(number)); outcome.failed())
            return outcome;
    return {};
}

} // namespace differential
