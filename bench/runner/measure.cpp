#include "runner/measure.hpp"

#include "host/child_process.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <thread>

namespace bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Digest, tolerance, hash, sums, norms)

void to_json(nlohmann::json& json, const Measurement& measurement) {
    json = {{"value", measurement.value},
            {"outputs", measurement.outputs},
            {"problem", measurement.problem},
            {"unsupported", measurement.unsupported}};
}

void from_json(const nlohmann::json& json, Measurement& measurement) {
    measurement = {json.at("value"), json.at("outputs"), json.at("problem"), json.at("unsupported")};
}

namespace {

using Clock = std::chrono::steady_clock;
using Measurements = std::vector<Measurement>;

double secondsSince(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// Milliseconds for each repetition. A slow job stops short of the usual count.
std::vector<double> repeat(const Job& job, double seconds, size_t usualCount) {
    std::vector<double> times;
    for (const auto start = Clock::now();
         times.empty() || secondsSince(start) < seconds * (times.size() < usualCount ? 5 : 1);) {
        const auto before = Clock::now();
        job.run();
        times.push_back(secondsSince(before) * 1000);
    }
    return times;
}

/// Does the work while no other runner with the same lock does any.
auto inTurn(const Effort& effort, auto work) {
    if (effort.lock.empty())
        return work();
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(effort.lock.c_str(), "a"), std::fclose);
    if (!file || flock(fileno(file.get()), LOCK_EX) != 0)
        throw std::system_error(errno, std::generic_category(), effort.lock);
    return work();
}

bool anotherThreadIsRunnable() {
    size_t runnable = 0;
    std::error_code ignored;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
        std::string status;
        std::getline(std::ifstream(task.path() / "stat"), status);
        runnable += status.find(") R ") != std::string::npos ? 1 : 0;
    }
    return runnable > 1;
}

/// Lets work that the driver does in the background, such as building a better variant, finish. True if there was any.
bool settle() {
    const auto start = Clock::now();
    while (anotherThreadIsRunnable() && secondsSince(start) < 10)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return secondsSince(start) > 0.002;
}

/// A variant may lead to another, so rounds follow for as long as the driver keeps building. A GPU's driver may time
/// many variants, and so take more launches than a round has before it builds again.
void warmUp(const Job& job, const Effort& effort, bool onGpu) {
    constexpr int fewestRounds = 3;
    constexpr int mostRounds = 30;
    const int quietRounds = onGpu ? 2 : 1;
    const size_t launches = onGpu ? 40 : 1;
    for (int round = 0, quiet = 0; round < mostRounds && (round < fewestRounds || quiet < quietRounds); ++round) {
        inTurn(effort, [&] { repeat(job, effort.warmUpSeconds / fewestRounds, launches); });
        quiet = settle() ? 0 : quiet + 1;
    }
}

/// The field "VmRSS:" gives the present figure, and "VmHWM:" the peak.
double residentMebibytes(std::string_view field = "VmRSS:") {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != field;) {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes / kilo;
}

/// Gives `count` measurements, whatever becomes of the child.
Measurements inChild(const Driver& driver, size_t count, const Effort& effort,
                     const std::function<Measurements()>& work) {
    std::filesystem::create_directories(driver.cache);
    const host::ChildResult result = host::inChildProcess(effort.timeoutSeconds, [&] {
        for (const char* variable : {"XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"})
            setenv(variable, driver.cache.c_str(), 1);
        std::ignore = std::freopen("/dev/null", "w", stdout); // Kernels that print must not spoil the table.
        try {
            return nlohmann::json(work()).dump();
        } catch (const Unsupported& reason) {
            return nlohmann::json(Measurements(count, {.problem = reason.what(), .unsupported = true})).dump();
        }
    });
    if (result.end != host::ChildResult::Returned)
        return Measurements(count, {.problem = result.text});
    return nlohmann::json::parse(result.text);
}

} // namespace

std::optional<std::string> identify(const Driver& driver) {
    const host::ChildResult result = host::inChildProcess(Effort().timeoutSeconds, [&] {
        cl_device_id id = host::findDevice(driver.choice).value();
        return fmt::format("{} ({})", host::describe(id),
                           host::info<std::string>(clGetDeviceInfo, id, CL_DRIVER_VERSION));
    });
    return result.end == host::ChildResult::Returned ? std::optional(result.text) : std::nullopt;
}

Measurements measureSteadyState(const Driver& driver, const Workload& workload, const std::vector<size_t>& sizes,
                                const Effort& effort) {
    return inChild(driver, sizes.size(), effort, [&] {
        const host::Device device(host::findDevice(driver.choice).value());
        Measurements measurements;
        for (const size_t size : sizes) {
            Job job(device, workload.source);
            workload.setUp(job, size);
            inTurn(effort, [&] { job.run(); });
            warmUp(job, effort, driver.choice.type == "gpu");
            const double time = median(inTurn(effort, [&] { return repeat(job, effort.measureSeconds, 7); }));
            inTurn(effort, [&] { job.runAfresh(); });
            measurements.push_back({time, job.results()});
        }
        return measurements;
    });
}

Measurements measureFirstResult(Driver driver, const Workload& workload, const Effort& effort) {
    const auto firstResult = [&]() -> Measurements {
        const host::Device device(host::findDevice(driver.choice).value());
        Job job(device, workload.source);
        workload.setUp(job, workload.sizes.inCache);
        const auto start = Clock::now();
        job.run();
        const double time = (job.buildTime().count() + secondsSince(start)) * 1000;
        job.runAfresh();
        settle();
        return {{time, job.results()}};
    };
    driver.cache /= "first-result";
    std::filesystem::remove_all(driver.cache);
    const Measurement cold = inChild(driver, 1, effort, firstResult).front();
    return {cold, inChild(driver, 1, effort, firstResult).front()};
}

Measurements measureGrowth(Driver driver, const Workload& workload, size_t size, bool tuned, const Effort& effort) {
    driver.cache /= "growth";
    std::filesystem::remove_all(driver.cache);
    return inChild(driver, 2, effort, [&]() -> Measurements {
        if (tuned)
            setenv("WEFT_TUNING", "always", 1);
        const host::Device device(host::findDevice(driver.choice).value());
        Job job(device, workload.source);
        workload.setUp(job, size);
        std::ofstream("/proc/self/clear_refs") << "5"; // Resets the peak.
        const double before = residentMebibytes();
        const auto start = Clock::now();
        job.run();
        const double time = secondsSince(start) * 1000;
        return {{time, job.results()}, {residentMebibytes("VmHWM:") - before}};
    });
}

Measurements measureListing(const Driver& driver, const Effort& effort) {
    std::vector<double> times;
    std::vector<double> sizes;
    for (int i = 0; i < 9; ++i) {
        const Measurements sample = inChild(driver, 2, effort, [&]() -> Measurements {
            const double before = residentMebibytes();
            const auto start = Clock::now();
            for (cl_device_id id : host::matchingDevices(driver.choice))
                host::describe(id);
            return {{secondsSince(start) * 1000}, {residentMebibytes() - before}};
        });
        if (!sample[0].problem.empty())
            return sample;
        times.push_back(sample[0].value);
        sizes.push_back(sample[1].value);
    }
    return {{median(times)}, {median(sizes)}};
}

} // namespace bench
