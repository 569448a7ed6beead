#include "case.hpp"

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>

const char *const case_help =
    "A case is a list of parts in any order, such as f32:argsort:2^26:rows=256:zipf\n"
    "  type          u8 ... u64, i8 ... i64, f16, bf16, f32 (default), f64\n"
    "  operation     sort (default); argsort, argsort64 (with the sorted keys); pairs4, pairs8;\n"
    "                topk; unique; runs (run lengths); distinct (their number in each row)\n"
    "  for topk      k=50; smallest, in place of the largest\n"
    "  for unique    counts; inverse (for runs too)\n"
    "  index32       32-bit indices and counts from the last four operations, not 64-bit\n"
    "  algorithm     auto (default), radix, quicksort, odd-even\n"
    "  count         1000003, 2^20 or 10^9+7; below 2^31, and rounded down to whole rows\n"
    "  shape         rows=LENGTH or ragged; one array by default\n"
    "  distribution  a name from distributions.h; random by default\n"
    "  below=2^20    makes whole numbers below this of the keys, uniform ones by default\n"
    "  host          time the whole call on host arrays, beside the bare copies\n";

namespace {

constexpr uint64_t ragged_seed = 1;

const struct {
    const char *name;
    unisort_operation operation;
    uint32_t payload_size;
} operations[] = {{"sort", UNISORT_SORT, 0},
                  {"argsort", UNISORT_ARGSORT_WITH_KEYS, 4},
                  {"argsort64", UNISORT_ARGSORT_WITH_KEYS, 8},
                  {"pairs4", UNISORT_SORT_PAIRS, 4},
                  {"pairs8", UNISORT_SORT_PAIRS, 8},
                  {"topk", UNISORT_TOP_K, 0},
                  {"unique", UNISORT_UNIQUE, 0},
                  {"runs", UNISORT_RUN_LENGTHS, 0},
                  {"distinct", UNISORT_COUNT_DISTINCT, 0}};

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
    for (const auto &known : operations) {
        if (text == known.name) {
            c.operation = known.operation;
            c.payload_size = known.payload_size;
            return true;
        }
    }
    return false;
}

bool parse_algorithm(const std::string &text, Case &c) {
    static const std::map<std::string, unisort_algorithm> known = {{"auto", UNISORT_AUTO},
                                                                   {"radix", UNISORT_RADIX},
                                                                   {"quicksort", UNISORT_QUICKSORT},
                                                                   {"odd-even", UNISORT_ODD_EVEN}};
    if (known.count(text))
        c.algorithm = known.at(text);
    return known.count(text) != 0;
}

// The parts whose meaning depends on the operation.
struct Wishes {
    bool smallest = false, counts = false, inverse = false, index32 = false;
};

bool parse_part(const std::string &text, Case &c, Wishes &wishes) {
    const std::map<std::string, bool *> flags = {
        {"ragged", &c.ragged},      {"host", &c.on_host},         {"smallest", &wishes.smallest},
        {"counts", &wishes.counts}, {"inverse", &wishes.inverse}, {"index32", &wishes.index32}};
    const std::map<std::string, uint64_t *> numbers = {
        {"rows=", &c.row_length}, {"k=", &c.k}, {"below=", &c.below}};
    const std::string label = text.substr(0, text.find('=') + 1);
    if (flags.count(text))
        *flags.at(text) = true;
    else if (dist_from_name(text.c_str()) != DIST_COUNT)
        c.distribution = dist_from_name(text.c_str());
    else if (numbers.count(label))
        return parse_number(text.substr(label.size()), *numbers.at(label));
    else
        return parse_type(text, c) || parse_operation(text, c) || parse_algorithm(text, c) ||
               parse_number(text, c.count);
    return true;
}

void settle_shape(Case &c) {
    if (c.ragged && c.row_length)
        throw std::runtime_error("a case has rows or ragged segments, not both");
    if (c.row_length)
        c.count -= c.count % c.row_length;
    if (c.count == 0)
        throw std::runtime_error("a case needs a count, of at least one row");
    if (c.row_length)
        c.segments = c.count / c.row_length;
    if (c.ragged)
        c.segments = dist_ragged_offsets(nullptr, ragged_seed, c.count);
}

void settle_outputs(Case &c, const Wishes &wishes) {
    if ((c.operation == UNISORT_TOP_K) != (c.k != 0) || (wishes.smallest && !c.k))
        throw std::runtime_error("topk needs k=, and no other operation takes k= or smallest");
    if ((wishes.counts || wishes.inverse) && !c.finds_runs())
        throw std::runtime_error("only unique and runs take counts and inverse");
    const uint32_t number_size = wishes.index32 ? 4 : 8;
    c.largest = c.k && !wishes.smallest;
    if (c.k || wishes.inverse)
        c.payload_size = number_size;
    if (wishes.counts || c.operation >= UNISORT_RUN_LENGTHS)
        c.count_size = number_size;
}

} // namespace

const char *operation_name(unisort_operation operation) {
    for (const auto &known : operations)
        if (known.operation == operation)
            return known.name;
    return "";
}

Case parse_case(const std::string &text) {
    Case c;
    Wishes wishes;
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, ':');)
        if (!parse_part(part, c, wishes))
            throw std::runtime_error("cannot read the part '" + part + "'");
    settle_shape(c);
    settle_outputs(c, wishes);
    for (char letter : text)
        c.seed = dist_mix(c.seed + static_cast<unsigned char>(letter));
    return c;
}

unisort_problem Case::problem() const {
    unisort_problem problem{};
    problem.size = sizeof problem;
    problem.operation = operation;
    problem.key_type = type;
    problem.direction = largest ? UNISORT_DESCENDING : UNISORT_ASCENDING;
    problem.algorithm = algorithm;
    problem.count = count;
    problem.row_length = row_length;
    problem.segment_count = ragged ? segments : 0;
    (value_bytes() ? problem.value_size : problem.index_size) = std::max(payload_size, count_size);
    problem.k = k;
    if (finds_runs())
        problem.extras =
            (count_size ? UNISORT_WITH_COUNTS : 0) | (payload_size ? UNISORT_WITH_INVERSE : 0);
    return problem;
}

std::vector<uint64_t> Case::ragged_offsets() const {
    std::vector<uint64_t> offsets(ragged ? segments + 1 : 0);
    if (ragged)
        dist_ragged_offsets(offsets.data(), ragged_seed, count);
    return offsets;
}
