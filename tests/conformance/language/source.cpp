// Source text, options and build logs.

#include "harness/test.hpp"

#include <filesystem>
#include <fstream>

namespace conformance {
namespace {

using testing::HasSubstr;

constexpr const char* storeValue = "kernel void store(global int* out) { *out = VALUE; }";

int valueFrom(const std::string& source, const std::string& options = {}) {
    const auto out = device().buffer<int>(1);
    device().kernel(source, options).run({.global = {1}}, out);
    return out.read()[0];
}

cl_int build(const Program& program, const std::string& options = {}) {
    return clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
}

/// The log of a build that must fail.
std::string failureLog(const std::string& source, const std::string& options = {}) {
    const Program program = device().program(source);
    EXPECT_STATUS(build(program, options), CL_BUILD_PROGRAM_FAILURE);
    return device().buildLog(program);
}

std::string repeat(std::string_view text, size_t count) {
    std::string result;
    while (count-- > 0)
        result += text;
    return result;
}

class Folder {
public:
    Folder() : path_(testing::TempDir() + "weft's headers XXXXXX") { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }
    void write(const std::string& name, std::string_view text) const { std::ofstream(path_ + "/" + name) << text; }

private:
    std::string path_;
};

TEST(Source, ErrorsGiveLineAndColumn) {
    EXPECT_THAT(failureLog("kernel void k(global int* p) {\n  *p = missing;\n}"),
                testing::AllOf(HasSubstr(":2:8"), HasSubstr("missing")));
}

TEST(Source, CleanBuildHasAnEmptyLog) {
    REQUIRE_WEFT();
    for (const char* standard : {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"})
        EXPECT_EQ(device().buildLog(device().build(storeValue, fmt::format("-DVALUE=1 -Wall -cl-std={}", standard))),
                  "");
}

TEST(Source, WarningsCanBeSilencedOrMadeErrors) {
    const std::string source = "#warning careful\nkernel void k() {}";
    EXPECT_THAT(device().buildLog(device().build(source)), HasSubstr("careful"));
    EXPECT_THAT(device().buildLog(device().build(source, "-w")), testing::Not(HasSubstr("careful")));
    EXPECT_THAT(failureLog(source, "-Werror"), HasSubstr("careful"));
}

TEST(Source, VersionMacros) {
    EXPECT_EQ(valueFrom(storeValue, "-DVALUE=__OPENCL_C_VERSION__"), 120);
    EXPECT_EQ(valueFrom(storeValue, "-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL1.1"), 110);
    EXPECT_EQ(valueFrom(storeValue, "-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL3.0"), 300);
    EXPECT_GE(valueFrom(storeValue, "-DVALUE=__OPENCL_VERSION__"), 300);
    EXPECT_EQ(valueFrom(storeValue, "-DVALUE=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math"), 1);
}

TEST(Source, NoMacroNamesAnotherTarget) {
    REQUIRE_WEFT();
    EXPECT_EQ(valueFrom(R"(
        #if defined(__SPIR__) || defined(__SPIR64__) || defined(__SPIRV__) || defined(__x86_64__) || defined(__NVPTX__)
        #error
        #endif
        kernel void k(global int* out) { *out = __ENDIAN_LITTLE__; })"),
              1);
}

TEST(Source, OptionsAsApplicationsSendThem) {
    REQUIRE_WEFT();
    for (const auto& [options, value] : std::initializer_list<std::pair<const char*, int>>{
             {"-D VALUE=3", 3},
             {"\n-DVALUE=4\r\n\t-w ", 4},
             {"-DVALUE", 1},
             {"-D \"VALUE=2 + 3\"", 5},
             {"-DVALUE=\"2 * 3\"", 6},
             {"-D 'VALUE=3 + 4'", 7},
             {"-DVALUE='a'", 'a'},
             {R"(-DVALUE=sizeof(\"abc\"))", 4},
             {"-D TEXT(x)=#x -D VALUE=sizeof(TEXT(hello))", 6},
             {R"(-I "" -DVALUE=2 -I"" -w)", 2},
             {"-DVALUE=1 -UVALUE -DVALUE=9", 9},
             {"-DVALUE=8 -cl-strict-aliasing -cl-opt-disable -cl-mad-enable -cl-denorms-are-zero -g -O3", 8},
             {"-DVALUE=sizeof(1.0) -cl-single-precision-constant", 4}})
        EXPECT_EQ(valueFrom(storeValue, options), value) << options;
}

TEST(Source, BadOptionsAreRefused) {
    REQUIRE_WEFT();
    for (const char* options : {"-frobnicate", "-D", "-I", "-cl-std=CL9.9", "-I \"open", "word", "-load plugin.so"})
        EXPECT_STATUS(build(device().program("kernel void k() {}"), options), CL_INVALID_BUILD_OPTIONS) << options;
}

TEST(Source, FilesAsPeopleSaveThem) {
    REQUIRE_WEFT();
    using namespace std::string_literals;
    const std::string body = "#define VALUE \\\r\n 7\r\n"s + storeValue;
    for (const std::string& source : {"\xEF\xBB\xBF" + body, "// one\n\xEF\xBB\xBF" + body, "/* caf\xE9 */\n" + body,
                                      body + "\0"s, body + "\r\n\x1A", "\xC2\xA0\n" + body}) {
        EXPECT_EQ(device().buildLog(device().build(source)), "");
        EXPECT_EQ(valueFrom(source), 7);
    }
}

TEST(Source, IncludesAreNeverStale) {
    const Folder early;
    const Folder late;
    const std::string options = fmt::format(R"(-I"{}" -I "{}")", early.path(), late.path());
    const std::string source = std::string("#include \"value.h\"\n") + storeValue;
    EXPECT_THAT(failureLog(source, options), HasSubstr("value.h"));
    late.write("value.h", "\xEF\xBB\xBF#define VALUE 1\r\n");
    EXPECT_EQ(valueFrom(source, options), 1);
    late.write("value.h", "\xEF\xBB\xBF#define VALUE 2\r\n");
    EXPECT_EQ(valueFrom(source, options), 2);
    early.write("value.h", "#define VALUE 3");
    EXPECT_EQ(valueFrom(source, options), 3);
}

TEST(Source, OldKernelsBuild) {
    REQUIRE_WEFT();
    EXPECT_EQ(valueFrom(R"(
        inline int bits(int* p) { return *p; }
        __attribute__((noinline)) inline int same(int x) { return x; }
        static int one(void) { return 1; }
        __kernel void k(__global int* out) {
            __global float* real = out;
            float value = 1;
            *out = 0;
            *real = 2;
            *out += same(bits(&value)) - as_int(3.0f) + one();
        })",
                        "-cl-std=CL1.1"),
              0x40000000 + 0x3f800000 - 0x40400000 + 1);
}

TEST(Source, ProgramMayDefineABuiltinsName) {
    EXPECT_EQ(valueFrom(R"(
        typedef struct { int x; } Box;
        __attribute__((overloadable)) int min(Box a, Box b) { return min(a.x, b.x) + 100; }
        kernel void k(global int* out) { *out = min((Box){4}, (Box){3}); })"),
              103);
}

TEST(Source, WhatCannotRunIsABuildError) {
    REQUIRE_WEFT();
    EXPECT_THAT(failureLog("int absent(int); kernel void k(global int* p) { *p = absent(1); }"), HasSubstr("absent"));
    EXPECT_THAT(failureLog("extern constant int gone; kernel void k(global int* p) { *p = gone; }"), HasSubstr("gone"));
    EXPECT_THAT(failureLog("int odd(int); int even(int n) { return n == 0 || odd(n - 1); }"
                           "int odd(int n) { return n != 0 && even(n - 1); }"
                           "kernel void k(global int* p) { *p = even(*p); }"),
                HasSubstr("recursive"));
}

TEST(Source, InlinePtxOnlyForNvidia) {
    REQUIRE_WEFT();
    const std::string source = R"(kernel void k(global int* p) { asm("add.s32 %0, %1, 2;" : "=r"(*p) : "r"(40)); })";
    if (device().supports("cl_nv_device_attribute_query"))
        EXPECT_EQ(valueFrom(source, "-cl-nv-maxrregcount=64"), 42);
    else
        EXPECT_THAT(failureLog(source), HasSubstr("asm"));
}

TEST(Source, DeepSourceBuildsOrIsRefused) {
    REQUIRE_WEFT();
    const auto kernel = [](const std::string& expression) {
        return "kernel void k(global int* out) { int x = *out + 1; *out = " + expression + "; }";
    };
    EXPECT_EQ(valueFrom(kernel(repeat("1 + ", 60'000) + "x")), 60'001);
    EXPECT_THAT(failureLog(kernel(repeat("x + ", 300'000) + "x")), HasSubstr("operators"));
    EXPECT_THAT(failureLog(kernel(repeat("~", 200'000) + "x")), HasSubstr("too deeply"));
    EXPECT_THAT(failureLog(kernel(repeat("(", 100'000) + "x" + repeat(")", 100'000))), HasSubstr("nest"));
    EXPECT_EQ(valueFrom("constant int table[] = {" + repeat("-1,", 300'000) + "};" + kernel("table[x]")), -1);
}

TEST(Source, DebugPragmasDoNotStopTheHost) {
    REQUIRE_WEFT();
    for (const char* pragma : {"crash", "parser_crash", "llvm_fatal_error", "llvm_unreachable", "overflow_stack"})
        EXPECT_EQ(valueFrom(fmt::format("#pragma clang __debug {}\n{}", pragma, storeValue), "-DVALUE=2"), 2);
}

} // namespace
} // namespace conformance
