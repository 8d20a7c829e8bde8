// Usage: weft-fuzz --TARGET [libFuzzer's options]. A target may refuse its input only with the error that it documents.

#include "compiler/facts.hpp"
#include "compiler/frontend/options.hpp"
#include "compiler/program/printf.hpp"
#include "compiler/spirv.hpp"
#include "core/binary.hpp"
#include "core/cache.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/record.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;

void expect(bool condition) {
    if (!condition)
        std::abort();
}

template <typename Parse>
void mayFailWith(cl_int code, Parse parse) {
    try {
        parse();
    } catch (const Error& error) {
        expect(error.code() == code);
    }
}

template <typename T>
std::string bytesOf(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

void fuzzOptions(const std::string& input) {
    mayFailWith(CL_INVALID_LINKER_OPTIONS, [&] { compiler::createsLibrary(input); });
    mayFailWith(CL_INVALID_COMPILER_OPTIONS, [&] {
        const auto options = compiler::parseCompileOptions(input, {.features = {}, .nvidia = input.size() % 2 == 0});
        // A value must never be left where Clang would take it for an input file, or an option for a value.
        const std::array takeValues = {"-D", "-U", "-I", "-dwarf-debug-flags"};
        for (auto word = options.clangArguments.begin(); word != options.clangArguments.end(); ++word) {
            expect(word->starts_with('-') && word->find('\n') == std::string::npos);
            if (std::ranges::count(takeValues, *word) != 0)
                expect(++word != options.clangArguments.end());
        }
    });
}

void fuzzBinary(const std::string& input) {
    // With a true checksum too, since no mutation would get past one.
    for (const std::string& bytes : {input, seal("WEFTPROG" + input)}) {
        mayFailWith(CL_INVALID_BINARY, [&] {
            const core::Binary binary = core::Binary::parse(bytes);
            expect(core::Binary::parse(core::Binary(binary.type(), binary.bitcode()).bytes()).bitcode() ==
                   binary.bitcode());
        });
    }
}

const fs::path& cacheFolder() {
    // On a disk, each input would wait for its files.
    static const fs::path folder = "/dev/shm/weft-fuzz-" + std::to_string(getpid());
    return folder;
}

void fuzzCache(const std::string& input) {
    core::cache::store("key", input);
    expect(core::cache::load("key") == input);
    // The input is also the damage: it overwrites the entry from some byte on, and then the whole file.
    const fs::path file = fs::directory_iterator(cacheFolder())->path();
    std::fstream(file).seekp(input.empty() ? 0 : static_cast<unsigned char>(input.front())) << input;
    expect(core::cache::load("key").value_or(input) == input);
    std::ofstream(file) << seal(input);
    expect(!core::cache::load("key") || input.ends_with(file.stem().native()));

    const auto facts = compiler::Facts::parse(input);
    expect(compiler::Facts::parse(facts.text()) == facts);
    try {
        for (RecordReader reader(input); !reader.atEnd();)
            expect(input.find(reader.text()) != std::string::npos);
    } catch (const std::out_of_range& error) {
        expect(std::string_view(error.what()) == "a record ends early");
    }
}

void fuzzPrintf(const std::string& input) {
    compiler::formatRecords(std::as_bytes(std::span(input)));
    // And as a sound record: a format, up to its terminator, and then arguments.
    const std::string fields = bytesOf(compiler::PrintfTag{compiler::PrintfTag::String, 1, 0}) + input;
    const std::string record = bytesOf(static_cast<std::uint32_t>(fields.size() + 4)) + fields;
    const std::string text = compiler::formatRecords(std::as_bytes(std::span(record)));
    if (const std::size_t end = input.find('\0'); end != std::string::npos && input.find('%') > end)
        expect(text == input.substr(0, end));
    for (std::size_t at = 0; (at = input.find('%', at)) != std::string::npos;)
        at += compiler::parseConversion(std::string_view(input).substr(at)).text.size();
}

void fuzzSpirv(const std::string& input) {
    const std::array<std::uint32_t, 5> header = {0x07230203, 0x10000, 0, 100, 0};
    for (const std::string& bytes : {input, bytesOf(header) + input}) {
        mayFailWith(CL_INVALID_VALUE, [&] {
            compiler::SpirvModule module(bytes);
            const std::array<std::byte, 8> value{};
            for (const std::size_t size : {1, 2, 4, 8})
                mayFailWith(CL_INVALID_VALUE, [&] {
                    try {
                        module.specialize(0, std::span(value).first(size));
                    } catch (const Error& error) {
                        require(error.code() == CL_INVALID_SPEC_ID, error.code(), "{}", error.what());
                    }
                });
            expect(module.bytes().size() == bytes.size());
        });
    }
}

constexpr std::array<std::pair<std::string_view, void (*)(const std::string&)>, 5> targets = {
    {{"--options", fuzzOptions},
     {"--binary", fuzzBinary},
     {"--cache", fuzzCache},
     {"--printf", fuzzPrintf},
     {"--spirv", fuzzSpirv}}};

void (*chosen)(const std::string&) = nullptr;

} // namespace
} // namespace weft

// NOLINTNEXTLINE(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    for (const auto& [option, target] : weft::targets)
        if (*count > 1 && (*arguments)[1] == option)
            weft::chosen = target;
    if (!weft::chosen) {
        static_cast<void>(
            std::fputs("Usage: weft-fuzz --options|--binary|--cache|--printf|--spirv [OPTIONS]\n", stderr));
        std::exit(2);
    }
    setenv("WEFT_CACHE", weft::cacheFolder().c_str(), 1);
    return std::atexit([] { std::filesystem::remove_all(weft::cacheFolder()); });
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
    weft::chosen({reinterpret_cast<const char*>(data), bytes});
    return 0;
}
