// Program and kernel objects: binaries, linking, rebuilding, arguments and launches.

#include "runtime/helpers.hpp"

namespace conformance {
namespace {

using Binary = std::vector<unsigned char>;

Binary binaryOf(cl_program program) {
    Binary binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char* place = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place), nullptr));
    return binary;
}

Program fromBinary(const Binary& binary, cl_int* status = nullptr) {
    cl_device_id id = device().id();
    const size_t bytes = binary.size();
    const unsigned char* start = binary.data();
    return Program(clCreateProgramWithBinary(device().context(), 1, &id, &bytes, &start, status, nullptr));
}

cl_int build(cl_program program, const char* options = "") {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
}

Program compiled(std::string_view source) {
    Program program = device().program(source);
    check(clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    return program;
}

Program linked(const std::vector<cl_program>& inputs, const char* options = "") {
    return create<Program>(clLinkProgram, device().context(), 0, nullptr, options, inputs.size(), inputs.data(),
                           nullptr, nullptr);
}

/// What the program's only kernel stores.
int resultOf(const Program& program) {
    const auto out = device().buffer<int>(1);
    device().kernel(program, "").run({.global = {1}}, out);
    return out.read()[0];
}

cl_program_binary_type typeOf(cl_program program) {
    return info<cl_program_binary_type>(clGetProgramBuildInfo, program, device().id(), CL_PROGRAM_BINARY_TYPE);
}

TEST(Programs, EveryKindOfBinaryLoadsAgain) {
    const Program object =
        fromBinary(binaryOf(compiled("int six(void); kernel void k(global int* a) { *a = six() * 7; }")));
    const Program library = fromBinary(binaryOf(linked({compiled("int six(void) { return 6; }")}, "-create-library")));
    const Program executable = fromBinary(binaryOf(linked({object, library})));
    EXPECT_EQ(typeOf(object), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    EXPECT_EQ(typeOf(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    EXPECT_EQ(typeOf(executable), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    ASSERT_SUCCESS(build(executable));
    EXPECT_EQ(resultOf(executable), 42);
}

// The stored kernel has a local argument, a local variable, a barrier, an image, a sampler constant, a struct by value,
// a printf, and a program-scope counter that starts at 10. It computes
// out[id] = sqrt(image[3 - id]) + counter++ + pair.large.
TEST(Programs, BinaryOfFormatVersion1StillRuns) {
    REQUIRE_WEFT();
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
    static constexpr unsigned char stored[] = {
#embed "version-1.weftprog"
    };
#pragma clang diagnostic pop
    const Program program = fromBinary({std::begin(stored), std::end(stored)});
    ASSERT_SUCCESS(build(program));
    struct Pair {
        cl_char small;
        cl_long large;
    };
    const std::array squares{1, 4, 9, 16};
    const Memory image = device().image2D({CL_R, CL_SIGNED_INT32}, 4, 1, squares.data());
    const auto out = device().buffer<int>(4);
    const Kernel kernel = device().kernel(program, "stored");
    for (int round = 0; round < 2; ++round)
        kernel.run({.global = {4}, .local = {4}}, out, Local{16}, image, Pair{1, 100});
    EXPECT_TRUE(same(out.read(), {115, 114, 113, 112}));
}

TEST(Programs, AlteredAndTruncatedBinariesAreRefused) {
    REQUIRE_WEFT();
    const Binary sound = binaryOf(device().build(incrementSource));
    for (size_t place = 1; place < sound.size(); place += place < 64 ? 1 : 37) {
        Binary altered = sound;
        altered[place] ^= 1 << rng().between(0, 7);
        for (const Binary& binary : {altered, Binary(sound.data(), sound.data() + place)}) {
            cl_int status = CL_SUCCESS;
            ASSERT_EQ(fromBinary(binary, &status).get(), nullptr) << place;
            ASSERT_EQ(status, CL_INVALID_BINARY) << place;
        }
    }
}

TEST(Programs, FailedLinkReturnsAProgramWithALog) {
    REQUIRE_WEFT();
    const Program object = compiled("int absent(void); kernel void k(global int* a) { *a = absent(); }");
    cl_int status = CL_SUCCESS;
    const Program program(
        clLinkProgram(device().context(), 0, nullptr, "", 1, object.address(), nullptr, nullptr, &status));
    EXPECT_STATUS(status, CL_LINK_PROGRAM_FAILURE);
    EXPECT_THAT(device().buildLog(program), testing::HasSubstr("absent"));
    EXPECT_STATUS(statusOf(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST(Programs, EmbeddedHeadersCountForEveryBuild) {
    for (const int value : {1, 2}) {
        const Program header = device().program(fmt::format("#define VALUE {}", value));
        const Program program =
            device().program("#include \"sub/value.h\"\nkernel void k(global int* a) { *a = VALUE; }");
        const char* name = "sub/value.h";
        ASSERT_SUCCESS(clCompileProgram(program, 0, nullptr, "", 1, header.address(), &name, nullptr, nullptr));
        EXPECT_EQ(resultOf(linked({program})), value);
    }
}

TEST(Programs, RebuildsOnlyWithoutKernelObjects) {
    const Program program = device().build("kernel void k(global int* a) { *a = VALUE; }", "-DVALUE=1");
    {
        const Kernel kernel = device().kernel(program, "k");
        EXPECT_STATUS(build(program, "-DVALUE=2"), CL_INVALID_OPERATION);
        EXPECT_EQ(resultOf(program), 1);
    }
    EXPECT_STATUS(build(program), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_STATUS(build(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    ASSERT_SUCCESS(build(program, "-DVALUE=2"));
    EXPECT_EQ(resultOf(program), 2);
    EXPECT_EQ(info<std::string>(clGetProgramBuildInfo, program, device().id(), CL_PROGRAM_BUILD_OPTIONS), "-DVALUE=2");
}

TEST(Programs, BuildsCallBackAfterSuccessAndFailure) {
    for (const char* source : {incrementSource, "no kernel"}) {
        const Program program = device().program(source);
        std::atomic<int> calls = 0;
        clBuildProgram(
            program, 0, nullptr, "", [](cl_program, void* count) { ++*static_cast<std::atomic<int>*>(count); }, &calls);
        EXPECT_TRUE(eventually([&] { return calls == 1; }));
    }
}

TEST(Programs, ABuildsCallbackMayReleaseTheProgram) {
    REQUIRE_WEFT();
    const char* source = "kernel void k() { undeclared = 1; }";
    const auto program = create<cl_program>(clCreateProgramWithSource, device().context(), 1, &source, nullptr);
    const auto release = [](cl_program own, void*) { EXPECT_STATUS(clReleaseProgram(own), CL_SUCCESS); };
    EXPECT_STATUS(clBuildProgram(program, 0, nullptr, nullptr, release, nullptr), CL_BUILD_PROGRAM_FAILURE);
}

TEST(Programs, SourceLengthMayCountTheTerminator) {
    REQUIRE_WEFT();
    std::array pieces{"kernel void k(global int* a) {", "*a = 3; }"};
    const std::array lengths{std::strlen(pieces[0]) + 1, size_t{0}};
    const auto program =
        create<Program>(clCreateProgramWithSource, device().context(), 2, pieces.data(), lengths.data());
    ASSERT_SUCCESS(build(program));
    EXPECT_EQ(device().buildLog(program), "");
    EXPECT_EQ(resultOf(program), 3);
}

TEST(Kernels, LaunchesAndClonesKeepTheArgumentsThatTheyHad) {
    const auto out = device().buffer<int>(3);
    const Kernel kernel = device().kernel("kernel void k(global int* a, int at, int value) { a[at] = value; }");
    kernel.setArguments(out, 0, 10);
    const Event gate = userEvent();
    launch(device().queue(), kernel, 1, {gate});
    kernel.setArguments(out, 1, 11);
    const auto clone = create<KernelHandle>(clCloneKernel, kernel);
    kernel.setArguments(out, 2, 12);
    launch(device().queue(), clone, 1);
    launch(device().queue(), kernel, 1);
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_TRUE(same(out.read(), {10, 11, 12}));
}

TEST(Kernels, ManyArgumentsOfEveryKind) {
    constexpr int count = 20;
    std::string parameters;
    std::string body;
    for (int i = 0; i < count; ++i) {
        parameters += fmt::format(", global int* g{0}, char c{0}, local int* l{0}, long2 v{0}", i);
        body += fmt::format("*l{0} = *g{0} + c{0} + v{0}.y; barrier(CLK_LOCAL_MEM_FENCE);", i);
    }
    for (int i = 0; i < count; ++i)
        body += fmt::format("out[{0}] = *l{0};", i);
    const Kernel kernel = device().kernel("kernel void k(global int* out" + parameters + ") {" + body + "}");
    std::vector<Memory> inputs;
    for (int i = 0; i < count; ++i) {
        kernel.setArgument(1 + 4 * i, inputs.emplace_back(device().buffer<int>(1, 10000 * i)));
        kernel.setArgument(2 + 4 * i, static_cast<cl_char>(i));
        kernel.setArgument(3 + 4 * i, Local{sizeof(int)});
        kernel.setArgument(4 + 4 * i, cl_long2{{-1, 100 * i}});
    }
    const auto out = device().buffer<int>(count);
    kernel.run({.global = {1}}, out);
    EXPECT_TRUE(same(out.read(), tabulate<int>(count, [](size_t i) { return 10101 * i; })));
}

TEST(Kernels, ChosenLocalSizeDividesTheRangeAndIsTheSuggestedOne) {
    REQUIRE("cl_khr_suggested_local_work_size");
    EXTENSION_FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR);
    const Kernel kernel =
        device().kernel("kernel void k(global ulong* a) { for (int d = 0; d < 3; ++d) a[d] = get_local_size(d); }");
    const auto out = device().buffer<size_t>(3);
    for (const std::vector<size_t>& global :
         {std::vector<size_t>{4099, 1, 1}, {96, 10, 3}, {1, 1, 1000}, {640, 48, 1}}) {
        kernel.run({.global = global}, out);
        std::vector<size_t> suggested(3);
        ASSERT_SUCCESS(clGetKernelSuggestedLocalWorkSizeKHR(device().queue(), kernel, 3, nullptr, global.data(),
                                                            suggested.data()));
        EXPECT_TRUE(same(out.read(), suggested));
        for (size_t axis = 0; axis < 3; ++axis)
            EXPECT_EQ(global[axis] % suggested[axis], 0U);
    }
}

TEST(Kernels, ArgumentInformationMustBeAskedFor) {
    const Kernel kernel = device().kernel(incrementSource, "-cl-kernel-arg-info");
    EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "a");
    EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "int*");
    REQUIRE_WEFT();
    EXPECT_STATUS(clGetKernelArgInfo(device().kernel(incrementSource), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
                  CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST(Kernels, EmptyLaunchCompletesAndDoesNothing) {
    const auto out = device().buffer<int>(1);
    device().kernel(incrementSource).run({.global = {1, 0}}, out);
    EXPECT_EQ(out.read()[0], 0);
}

TEST(Kernels, NativeKernelGetsACopyOfItsArgumentsAndItsBuffers) {
    SKIP_UNLESS(device().info<cl_bitfield>(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL,
                "the device has no native kernels");
    struct Arguments {
        int value;
        void* buffer;
    };
    const auto out = device().buffer<int>(1);
    Arguments arguments{17, out.get()};
    const void* place = static_cast<void*>(&arguments.buffer);
    const auto store = [](void* given) {
        *static_cast<int*>(static_cast<Arguments*>(given)->buffer) = static_cast<Arguments*>(given)->value;
    };
    const Event gate = userEvent();
    ASSERT_SUCCESS(clEnqueueNativeKernel(device().queue(), store, &arguments, sizeof arguments, 1, out.address(),
                                         &place, 1, gate.address(), nullptr));
    arguments.value = 0;
    ASSERT_SUCCESS(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(out.read()[0], 17);
}

TEST(Kernels, BadArgumentsAndLaunches) {
    const Program program = device().build("kernel void k(global int* a, int n, local int* l) { *l = n; *a = *l; }");
    EXPECT_STATUS(statusOf(clCreateKernel, program, "other"), CL_INVALID_KERNEL_NAME);
    const Kernel kernel = device().kernel(program, "k");
    const cl_long wide = 0;
    EXPECT_STATUS(clSetKernelArg(kernel, 3, 4, &wide), CL_INVALID_ARG_INDEX);
    EXPECT_STATUS(clSetKernelArg(kernel, 1, sizeof wide, &wide), CL_INVALID_ARG_SIZE);
    EXPECT_STATUS(clSetKernelArg(kernel, 1, 4, nullptr), CL_INVALID_ARG_VALUE);
    EXPECT_STATUS(clSetKernelArg(kernel, 2, 4, &wide), CL_INVALID_ARG_VALUE);

    const auto launching = [&](cl_uint dimensions, size_t offset, size_t global, size_t local) {
        return clEnqueueNDRangeKernel(device().queue(), kernel, dimensions, &offset, &global, &local, 0, nullptr,
                                      nullptr);
    };
    EXPECT_STATUS(launching(1, 0, 1, 1), CL_INVALID_KERNEL_ARGS);
    const auto out = device().buffer<int>(1);
    kernel.setArguments(out, 1, Local{4});
    EXPECT_STATUS(launching(0, 0, 1, 1), CL_INVALID_WORK_DIMENSION);
    EXPECT_STATUS(launching(1, 0, 10, 4), CL_INVALID_WORK_GROUP_SIZE);
    REQUIRE_WEFT();
    EXPECT_STATUS(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(program.address())),
                  CL_INVALID_MEM_OBJECT);
    EXPECT_STATUS(launching(1, SIZE_MAX, 2, 1), CL_INVALID_GLOBAL_OFFSET);
    EXPECT_STATUS(launching(1, 0, 1 << 20, 1 << 20), CL_INVALID_WORK_GROUP_SIZE);
    kernel.setArgument(2, Local{SIZE_MAX});
    EXPECT_STATUS(launching(1, 0, 1, 1), CL_OUT_OF_RESOURCES);
}

} // namespace
} // namespace conformance
