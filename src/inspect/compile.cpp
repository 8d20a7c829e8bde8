#include "compiler/compiler_stack.hpp"
#include "compiler/spirv.hpp"
#include "core/binary.hpp"
#include "core/program_code.hpp"
#include "inspect/sample_launch.hpp"
#include "inspect/tasks.hpp"
#include "support/error.hpp"
#include "support/temporary_folder.hpp"
#include "support/whole_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace weft::inspect {
namespace {

namespace fs = std::filesystem;

/// As one word of the build options.
std::string quoteOption(std::string_view flag, std::string_view value) {
    std::string word = fmt::format(" {} \"", flag);
    for (const char c : value)
        word += c == '"' || c == ' ' ? std::string{'\\', c} : std::string{c};
    return word + '"';
}

std::string optionsOf(const CompileRequest& request) {
    std::string options = request.options;
    for (const std::string& definition : request.definitions)
        options += quoteOption("-D", definition);
    if (const fs::path folder = fs::path(request.file).parent_path(); !folder.empty())
        options += quoteOption("-I", folder.native());
    for (const std::string& folder : request.includeFolders)
        options += quoteOption("-I", folder);
    return request.explain ? options + " -gline-tables-only" : options;
}

/// Has messages and source lines carry the file's name.
std::string named(std::string_view source, std::string_view file) {
    std::string directive = "#line 1 \"";
    for (const unsigned char c : file == "-" ? "<stdin>" : file)
        directive += fmt::format("\\{:03o}", c);
    return directive.append("\"\n").append(source);
}

core::ProgramCode build(const CompileRequest& request, core::Device& device) {
    const std::string contents = readFile(request.file);
    compiler::Built built;
    if (contents.starts_with("\x03\x02\x23\x07") || contents.starts_with("\x07\x23\x02\x03")) {
        require(!compiler::spirvTranslator().path.empty(), CL_INVALID_OPERATION,
                "{} is SPIR-V, and there is no translator: see weft devices", request.file);
        built = compiler::translate(compiler::SpirvModule(contents).bytes(), optionsOf(request), device.dialect());
    } else {
        built = compiler::compile(named(contents, request.file), optionsOf(request), {}, device.dialect());
    }
    fmt::print(stderr, "{}", built.log);
    require(!built.bitcode.empty(), CL_BUILD_PROGRAM_FAILURE, "{} does not compile", request.file);
    return {device, std::make_shared<const compiler::Executable>(std::move(built.bitcode))};
}

std::vector<const compiler::KernelInfo*> chooseKernels(const compiler::Executable& program,
                                                       const CompileRequest& request) {
    std::vector<const compiler::KernelInfo*> chosen;
    std::string names;
    for (const compiler::KernelInfo& kernel : program.kernels()) {
        names += (names.empty() ? "" : ", ") + kernel.name;
        if (request.kernel.empty() || request.kernel == kernel.name)
            chosen.push_back(&kernel);
    }
    require(!chosen.empty() || request.kernel.empty(), CL_INVALID_KERNEL_NAME, "{} has no kernel named {}, but has: {}",
            request.file, request.kernel, names.empty() ? "none" : names);
    for (const std::string& assignment : request.arguments) {
        const auto takes = [name = argumentName(assignment)](const compiler::KernelInfo* kernel) {
            return std::ranges::count(kernel->arguments, name, &compiler::ArgumentInfo::name) > 0;
        };
        require(std::ranges::any_of(chosen, takes), CL_INVALID_ARG_VALUE, "--arg {}: no kernel has that argument",
                assignment);
    }
    return chosen;
}

/// What the compiler writes to WEFT_DUMP. It must be made before any setting is read.
class Dump {
public:
    Dump() { setenv("WEFT_DUMP", folder_.path().c_str(), 1); }

    /// The contents of the file with that ending. All files are then removed, ready for the next kernel.
    std::string take(std::string_view ending) const {
        std::string contents;
        for (const fs::directory_entry& file : fs::directory_iterator(folder_.path())) {
            if (file.path().native().ends_with(ending))
                contents = readFile(file.path());
            fs::remove(file);
        }
        require(!contents.empty(), CL_OUT_OF_RESOURCES, "cannot write to {}", folder_.path().native());
        return contents;
    }

private:
    TemporaryFolder folder_;
};

std::string_view dumpEnding(const CompileRequest& request, bool gpu) {
    require(gpu || request.emit != "ptx", CL_INVALID_DEVICE, "--emit ptx needs --device gpu, or a model such as sm_90");
    return request.explain ? ".explained.txt" : request.emit == "ir" ? ".final.ll" : gpu ? ".ptx" : ".s";
}

} // namespace

void compile(const CompileRequest& request) {
    std::error_code absent;
    require(!fs::equivalent(request.file, request.output, absent), CL_INVALID_VALUE,
            "the output would overwrite the input, {}", request.file);
    std::optional<Dump> dump;
    if (request.explain || (!request.emit.empty() && request.emit != "binary"))
        dump.emplace();
    const core::Ref<core::Device> device = findDevice(request.device);
    const core::Backend& backend = device->backend();
    const std::string_view ending = dumpEnding(request, backend.target().gpu);
    const core::ProgramCode built = build(request, *device);
    const compiler::Executable& program = *built.executable();
    const auto kernels = chooseKernels(program, request);
    require(!kernels.empty() || !dump, CL_INVALID_KERNEL_NAME, "{} has no kernel", request.file);

    std::string text;
    for (const compiler::KernelInfo* kernel : kernels) {
        compiler::withCompilerStack([&] {
            const compiler::Prepared prepared = compiler::prepare(program, *kernel, backend.target());
            SampleLaunch launch = sampleLaunch(prepared, device->info(), request);
            // Where nobody will read the code, the quick variant shows that there is some.
            launch.variant.candidate = dump ? compiler::tunedCandidate : compiler::quickCandidate;
            static_cast<void>(backend.generate(launch.variant));
            if (request.explain)
                text += fmt::format("{}Kernel {} on {}, for {}\n", text.empty() ? "" : "\n\n", kernel->name,
                                    device->info().name, launch.description);
            if (dump)
                text += dump->take(ending);
        });
    }
    if (request.emit == "binary")
        text = core::Binary(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, program.bitcode()).bytes();
    writeFile(request.output, text);
}

} // namespace weft::inspect
