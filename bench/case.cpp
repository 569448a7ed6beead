#include "case.hpp"

#include <regex>
#include <sstream>
#include <stdexcept>

const char *const case_help =
    "A case is a list of parts in any order, such as f32:argsort:2^26:rows=256:zipf\n"
    "  type          u8 ... u64, i8 ... i64, f16, bf16, f32 (default), f64\n"
    "  operation     sort (default); argsort, argsort64 (with the sorted keys); pairs4, pairs8\n"
    "  count         1000003, 2^20 or 10^9+7; below 2^31, and rounded down to whole rows\n"
    "  shape         rows=LENGTH or ragged; one array by default\n"
    "  distribution  a name from distributions.h; random by default\n"
    "  host          time the whole call on host arrays, beside the bare copies\n";

namespace {

bool parse_number(const std::string &text, uint64_t &number) {
    static const std::regex form(R"((\d{1,10})(?:\^(\d{1,2}))?([+-]\d{1,10})?)");
    std::smatch parts;
    if (!std::regex_match(text, parts, form))
        return false;
    double value = std::pow(std::stod(parts[1]), parts[2].matched ? std::stod(parts[2]) : 1);
    value += parts[3].matched ? std::stod(parts[3]) : 0;
    // CUB is at its fastest with 32-bit offsets, so those are what it is given.
    if (value < 1 || value > INT32_MAX)
        return false;
    number = static_cast<uint64_t>(value);
    return true;
}

bool parse_type(const std::string &text, Case &c) {
    for (int type = UNISORT_U8; type <= UNISORT_F64; type++) {
        if (text == unisort_type_name(static_cast<unisort_type>(type))) {
            c.type = static_cast<unisort_type>(type);
            return true;
        }
    }
    return false;
}

bool parse_operation(const std::string &text, Case &c) {
    static const struct {
        const char *name;
        unisort_operation operation;
        uint32_t payload_size;
    } operations[] = {{"sort", UNISORT_SORT, 0},
                      {"argsort", UNISORT_ARGSORT_WITH_KEYS, 4},
                      {"argsort64", UNISORT_ARGSORT_WITH_KEYS, 8},
                      {"pairs4", UNISORT_SORT_PAIRS, 4},
                      {"pairs8", UNISORT_SORT_PAIRS, 8}};
    for (const auto &known : operations) {
        if (text == known.name) {
            c.operation = known.operation;
            c.payload_size = known.payload_size;
            return true;
        }
    }
    return false;
}

bool parse_part(const std::string &text, Case &c) {
    if (text == "ragged")
        c.ragged = true;
    else if (text == "host")
        c.on_host = true;
    else if (dist_from_name(text.c_str()) != DIST_COUNT)
        c.distribution = dist_from_name(text.c_str());
    else if (text.rfind("rows=", 0) == 0)
        return parse_number(text.substr(sizeof "rows=" - 1), c.row_length);
    else
        return parse_type(text, c) || parse_operation(text, c) || parse_number(text, c.count);
    return true;
}

} // namespace

Case parse_case(const std::string &text) {
    Case c;
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, ':');)
        if (!parse_part(part, c))
            throw std::runtime_error("cannot read the part '" + part + "'");
    if (c.ragged && c.row_length)
        throw std::runtime_error("a case has rows or ragged segments, not both");
    if (c.row_length)
        c.count -= c.count % c.row_length;
    if (c.count == 0)
        throw std::runtime_error("a case needs a count, of at least one row");
    for (char letter : text)
        c.seed = dist_mix(c.seed + static_cast<unsigned char>(letter));
    return c;
}
