#include "cpu/check/findings.hpp"

#include "cpu/check/report.hpp"
#include "cpu/faults.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <set>

namespace weft::cpu {
namespace {

constexpr std::uint64_t findingLimit = 1 << 22;

bool comesBefore(const Finding& a, const Finding& b) {
    return std::tie(a.item[2], a.item[1], a.item[0]) < std::tie(b.item[2], b.item[1], b.item[0]);
}

void printOnce(const Report& report) {
    static std::mutex mutex;
    static std::set<std::string> printed;
    const std::scoped_lock lock(mutex);
    if (!printed.insert(report.identity).second)
        return;
    warn("{}", report.text);
    const std::string& file = settings().checkLog;
    if (!file.empty() && !appendToOwnFile(file, report.text + '\n'))
        warn("cannot append to {}, which WEFT_CHECK_LOG names", file);
}

} // namespace

void Findings::add(const void* table, const Finding& finding) {
    std::unique_lock lock(mutex_);
    table_ = table;
    // Two sites that race, or two ways past a barrier, are one fault whichever came first.
    const auto [low, high] = std::minmax(finding.site, finding.otherSite);
    const auto [entry, added] = first_.try_emplace({high, low, finding.kind, finding.object}, finding);
    if (comesBefore(finding, entry->second))
        entry->second = finding;
    if (++count_ < findingLimit)
        return;
    lock.unlock();
    abandon();
}

void Findings::abandon() {
    {
        const std::scoped_lock lock(mutex_);
        abandoned_ = true;
    }
    abandonKernel();
}

std::string Findings::publish() {
    if (first_.empty())
        return {};
    std::set<std::uint32_t> racing;
    for (const auto& [key, finding] : first_)
        if (finding.kind == Finding::Race)
            racing.insert({finding.site, finding.otherSite});
    const auto table = compiler::check::Table::at(table_);
    std::string verdict;
    for (const auto& [key, finding] : first_) {
        // A read that has overtaken its write is one fault, not two.
        if (finding.kind == Finding::NeverWritten && racing.contains(finding.site))
            continue;
        const Report report = reportOn(finding, table, launch_, arguments_);
        printOnce(report);
        if (verdict.empty())
            verdict = report.summary;
    }
    return verdict;
}

} // namespace weft::cpu
