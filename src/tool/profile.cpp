#include "tool/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

namespace weft::tool {
namespace {

using nlohmann::json;

/// Times are in microseconds.
struct Row {
    std::string name;
    std::uint64_t count = 0;
    double total = 0;
    double shortest = std::numeric_limits<double>::infinity();
    double longest = 0;
    double bytes = 0;
};

using Table = std::map<std::string, Row>;

class Profile {
public:
    void add(const json& event) {
        if (event.at("ph") != "X")
            return;
        const std::string category = event.at("cat");
        const json& details = event.at("args");
        const auto name = event.at("name").get<std::string>();
        const bool builds = category == "build";
        // A kernel's name follows the step's, and the steps alone make a table that stays short.
        const std::string key = builds ? name.substr(0, name.find(':')) : name;
        Row& row = (builds ? builds_ : devices_[details.value("device", "the host")])[key];
        const double time = event.at("dur");
        row.name = key;
        ++row.count;
        row.total += time;
        row.shortest = std::min(row.shortest, time);
        row.longest = std::max(row.longest, time);
        row.bytes += category == "transfer" ? details.value("bytes", 0.0) : 0;
    }

    [[nodiscard]] std::string text() const {
        std::vector<std::string> tables;
        tables.reserve(devices_.size() + 1);
        for (const auto& [device, table] : devices_)
            tables.push_back(format("Commands on " + device, table));
        if (!builds_.empty())
            tables.push_back(format("Building", builds_));
        return tables.empty() ? "Nothing was built or run on Weft.\n" : fmt::format("{}", fmt::join(tables, "\n"));
    }

private:
    static std::string format(const std::string& title, const Table& table) {
        std::vector<Row> rows;
        double total = 0;
        for (const auto& [name, row] : table)
            total += rows.emplace_back(row).total;
        std::ranges::sort(rows, std::greater(), &Row::total);

        std::string text = fmt::format("{}\n{:>11} {:>6} {:>8} {:>11} {:>11} {:>11}  name\n", title, "total ms",
                                       "share", "count", "mean us", "least us", "most us");
        for (const Row& row : rows) {
            text += fmt::format("{:11.3f} {:5.1f}% {:8} {:11.1f} {:11.1f} {:11.1f}  {}", row.total / 1e3,
                                total > 0 ? 100 * row.total / total : 0, row.count,
                                row.total / static_cast<double>(row.count), row.shortest, row.longest, row.name);
            if (row.bytes > 0 && row.total > 0)
                text += fmt::format(" ({:.1f} MB, {:.1f} GB/s)", row.bytes / 1e6, row.bytes / row.total / 1e3);
            text += '\n';
        }
        return text;
    }

    std::map<std::string, Table> devices_;
    Table builds_;
};

} // namespace

std::string profileOf(const std::string& tracePath) {
    std::ifstream file(tracePath);
    if (!file)
        throw std::system_error(errno, std::generic_category(), "cannot read " + tracePath);
    Profile profile;
    // Each event is dropped once it is counted, so a trace of any length fits in memory.
    const auto count = [&](int depth, json::parse_event_t step, const json& parsed) {
        const bool isEvent = depth == 1 && step == json::parse_event_t::object_end;
        if (isEvent)
            profile.add(parsed);
        return !isEvent;
    };
    try {
        if (json::parse(file, count) != json::array())
            throw std::runtime_error("it is not an array of events");
    } catch (const std::exception& error) {
        throw std::runtime_error(fmt::format("{} is not a trace from Weft: {}", tracePath, error.what()));
    }
    return profile.text();
}

} // namespace weft::tool
