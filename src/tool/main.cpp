// The weft command's arguments. docs/command.md and weft.1 describe them.
#include "support/log.hpp"
#include "support/whole_files.hpp"
#include "tool/exit_status.hpp"
#include "tool/installation.hpp"
#include "tool/profile.hpp"
#include "tool/run.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <span>

namespace weft::tool {
namespace {

std::string settingsHelp() {
    std::string text = "Environment:\n";
#define WEFT_SETTING(member, variable, help) text += fmt::format("  {:<23} {}\n", variable, help);
#include "support/settings.def"
#undef WEFT_SETTING
    return text + "\n`weft COMMAND --help` and `man weft` say more.";
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "weft " WEFT_VERSION);
        app_.require_subcommand(0, 1);
        app_.add_subcommand("devices", "List the devices, and say why any is missing");
        declareRun(*app_.add_subcommand("run", "Run a program on Weft, whether or not Weft is installed"));
        declareCompile(*app_.add_subcommand("compile", "Check a file of kernels, build it, or explain its code"));
        app_.add_subcommand("profile", "Print the time in each kernel, from a trace")
            ->add_option("FILE", traceToRead_, "A trace from --trace or WEFT_TRACE")
            ->required();
        app_.add_subcommand("cache", "Show the cache of built kernels, or clear it")
            ->add_flag("--clear", clear_, "Remove every entry");
        app_.footer(settingsHelp());
    }

    int execute(std::span<char*> words) {
        try {
            parse(words);
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? Success : BadUsage;
        }
        if (app_.get_subcommands().empty()) {
            fmt::print(stderr, "{}", app_.help());
            return BadUsage;
        }
        const bool runs = app_.got_subcommand("run");
        try {
            return runs ? run(run_) : inspect() ? Success : Failure;
        } catch (const std::exception& error) {
            warn("{}", error.what());
            return runs ? CannotPrepare : Failure;
        }
    }

private:
    void declareRun(CLI::App& command) {
        command.add_flag("--check", run_.check, "Check the kernels as they run, and exit with 3 on a finding");
        command.add_option("--trace", run_.trace, "Write a timeline that Perfetto opens")->type_name("FILE");
        command.add_flag("--profile", run_.profile, "Print the time in each kernel, on standard error");
        command.prefix_command()->footer("The program and its arguments come last: weft run [OPTIONS] -- PROGRAM ...");
    }

    void declareCompile(CLI::App& command) {
        const auto addList = [&](const char* flag, auto& values, const char* form, const char* help) {
            return command.add_option(flag, values, help)->allow_extra_args(false)->option_text(form);
        };
        const CLI::Range size(std::size_t{1}, std::size_t{1} << 40);
        command.add_option("FILE", compile_.file, "OpenCL C or SPIR-V; - is standard input")->required();
        command.add_option("--device", compile_.device, "cpu (the default), gpu, or a model of GPU such as sm_90");
        addList("-D", compile_.definitions, "NAME[=VALUE]", "Define a macro");
        addList("-I", compile_.includeFolders, "FOLDER", "Look for headers there too");
        command.add_option("--options", compile_.options, "Options as for clBuildProgram: --options=-cl-std=CL3.0");
        command.add_option("--kernel", compile_.kernel, "Only this kernel")->type_name("NAME");
        CLI::Option* emit =
            command.add_option("--emit", compile_.emit, "What to write; with -o alone, a program binary")
                ->check(CLI::IsMember({"binary", "ir", "asm", "ptx"}));
        command.add_flag("--explain", compile_.explain, "Say how it is tiled, and which lines cost most")
            ->excludes(emit);
        command.add_option("-o,--output", compile_.output, "Write there, not to standard output")->type_name("FILE");
        addList("--global", compile_.global, "X[,Y[,Z]]", "The range to tune for")->delimiter(',')->check(size);
        addList("--local", compile_.local, "X[,Y[,Z]]", "The group size to tune for")->delimiter(',')->check(size);
        addList("--arg", compile_.arguments, "NAME=VALUE", "An integer argument to tune for");
    }

    /// CLI11 never sees what follows "--", which must reach the program untouched.
    void parse(std::span<char*> words) {
        const bool runs = words.size() > 1 && words[1] == std::string_view("run");
        const auto separator = runs ? std::ranges::find(words, std::string_view("--")) : words.end();
        app_.parse(static_cast<int>(separator - words.begin()), words.data());
        if (compile_.emit.empty() && !compile_.explain && compile_.output != "-")
            compile_.emit = "binary";
        if (!runs)
            return;
        run_.command = app_.get_subcommand("run")->remaining();
        if (!run_.command.empty() && run_.command.front().starts_with('-'))
            throw CLI::ExtrasError({run_.command.front()});
        // After the program's name, a "--" is the program's own.
        const bool skips = run_.command.empty() && separator != words.end();
        run_.command.insert(run_.command.end(), separator + (skips ? 1 : 0), words.end());
        if (run_.command.empty())
            throw CLI::RequiredError("PROGRAM");
    }

    bool inspect() {
        if (app_.got_subcommand("profile")) {
            writeFile("-", profileOf(traceToRead_));
            return true;
        }
        const inspect::Inspector& driver = inspector();
        if (app_.got_subcommand("compile"))
            return driver.compile(compile_);
        if (app_.got_subcommand("cache"))
            return clear_ ? driver.clearCache() : driver.showCache();
        fmt::print("{:<10}Weft {}, {}\n", "Driver", driver.version, libraryPath().native());
        if (!driver.listDevices())
            return false;
        // The loader is about to start every other driver, which may crash.
        static_cast<void>(std::fflush(stdout));
        fmt::print("{:<10}{}\n", "Loader", describeRegistration());
        return true;
    }

    CLI::App app_{"Weft is an OpenCL driver for the host CPU and NVIDIA GPUs.", "weft"};
    RunRequest run_;
    inspect::CompileRequest compile_;
    std::string traceToRead_;
    bool clear_ = false;
};

} // namespace
} // namespace weft::tool

int main(int count, char** words) try {
    return weft::tool::CommandLine().execute({words, static_cast<std::size_t>(count)});
} catch (...) {
    return weft::tool::Failure;
}
