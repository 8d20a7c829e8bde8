#include "core/printf_buffer.hpp"

#include "builtins/abi.h"
#include "compiler/program/printf.hpp"
#include "core/features.hpp"

#include <algorithm>
#include <cstdio>

namespace weft::core {

PrintfBuffer::PrintfBuffer(Device& device) : device_(device), memory_(device.heap().allocate(printfBufferBytes)) {}

void PrintfBuffer::reset(Stream& stream) const {
    const WeftPrintfBuffer header{.used = 0, .capacity = printfBufferBytes - sizeof(WeftPrintfBuffer)};
    stream.fill({{address()}, {sizeof header}, std::as_bytes(std::span(&header, 1))});
}

void PrintfBuffer::print() const {
    WeftPrintfBuffer header{};
    device_.transfer({Direction::DeviceToHost, {addressOf(&header)}, {address()}, {sizeof header}});
    std::vector<std::byte> records(std::min<std::size_t>(header.used, printfBufferBytes - sizeof header));
    if (records.empty())
        return;
    device_.transfer(
        {Direction::DeviceToHost, {addressOf(records.data())}, {address() + sizeof header}, {records.size()}});
    const std::string text = compiler::formatRecords(records);
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
    static_cast<void>(std::fflush(stdout));
}

} // namespace weft::core
