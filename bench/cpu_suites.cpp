#include "cpu_suites.hpp"

#include <algorithm>
#include <map>

#include "distributions.h"

const char *const suite_help = R"(suites:
  table, topk, unique   the headline cases
  hostile               sorts of every key type on every distribution, at odd lengths
  hostile-rows          the same in rows and segments, for five types
  topk-cliffs, unique-cliffs   other sizes, types and distributions
  algorithms            every algorithm on the same cases
  sizes                 f32 by count and by row length, for cpu_plot.py
  scaling               2^26 items, with libstdc++'s parallel mode as a further peer
)";

namespace {

// The cases made of one part from each list of choices.
Cases every(std::initializer_list<Cases> choices) {
    Cases cases = *choices.begin();
    for (auto parts = choices.begin() + 1; parts != choices.end(); ++parts) {
        Cases longer;
        for (const std::string &start : cases)
            for (const std::string &part : *parts)
                longer.push_back(std::string(start).append(":").append(part));
        cases = longer;
    }
    return cases;
}

Cases operator+(Cases first, const Cases &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// What `name` gives for each number from `first` to `last`.
template <class Name> Cases each(int first, int last, Name name) {
    Cases parts;
    for (int i = first; i <= last; i++)
        parts.emplace_back(name(i));
    return parts;
}

Cases powers(const std::string &start, int first, int last) {
    return each(first, last, [&](int bits) { return start + "2^" + std::to_string(bits); });
}

std::map<std::string, Cases> make_suites() {
    const Cases f32 = {"f32"}, both = {"sort", "argsort"};
    const Cases types =
        each(UNISORT_U8, UNISORT_F64, [](int i) { return unisort_type_name(unisort_type(i)); });
    const Cases distributions =
        each(0, DIST_COUNT - 1, [](int i) { return dist_name(Distribution(i)); });
    const Cases awkward = {"constant", "few-distinct", "zipf", "sorted", "reversed"};
    const Cases top_shapes = {"k=50:2^22:rows=2^17", "k=8:2^22:rows=256", "k=1024:2^23"};
    const Cases uniques = {"unique:counts", "unique:counts:inverse"};
    return {
        {"table", every({{"u32", "f32", "u64", "f64"}, both, {"2^24"}}) +
                      every({f32,
                             both,
                             {"2^24:rows=32", "2^24:rows=256", "2^24:rows=4096", "2^24:rows=65536",
                              "2^24:ragged", "10^5", "1000"}})},
        {"hostile", every({types, both, {"10^5+3", "10^6+3", "10^7+19"}, distributions})},
        {"hostile-rows",
         every({{"i16", "u32", "f32", "i64", "f64"},
                both,
                {"2^22"},
                {"rows=30", "rows=128", "rows=600", "rows=3000", "rows=10^5", "ragged"},
                distributions})},
        {"sizes", every({f32, both, powers("", 10, 26) + powers("2^24:rows=", 3, 20)})},
        {"scaling", every({{"u32", "f32", "u64"}, both, {"2^26"}})},
        {"topk",
         {"f32:topk:k=50:2^17", "f32:topk:k=50:2^23:rows=2^17", "f32:topk:k=2048:2^23:rows=2^17",
          "f32:topk:k=8:2^24:rows=256", "f32:topk:k=1024:2^24"}},
        {"topk-cliffs",
         every({f32, {"topk:k=1", "topk:k=100", "topk:k=5000"}, {"10^4+7", "10^6+3", "10^7+19"}}) +
             every({f32, {"topk:k=1", "topk:k=20"}, {"2^22:rows=33", "2^22:rows=1000"}}) +
             every({f32, {"topk:k=10^5:2^23", "topk:k=10^6:2^23", "topk:k=20:2^22:ragged"}}) +
             every({{"u8:topk", "f16:topk", "i32:topk", "i64:topk", "f64:topk"}, top_shapes}) +
             every({{"f32:topk"}, top_shapes, awkward})},
        {"unique",
         {"i32:unique:counts:2^24:below=2^20", "i32:unique:counts:inverse:2^24:below=2^20",
          "i32:unique:counts:2^24", "i64:unique:counts:2^24", "f32:unique:counts:inverse:2^22"}},
        {"unique-cliffs",
         every({{"i32"}, uniques, {"2^22"}, awkward + Cases{"below=1000"}}) +
             every({{"i32"}, uniques, {"10^4", "10^5", "10^6"}}) +
             every({{"u8", "i16", "i64", "f32", "f64"}, uniques, {"2^22"}}) +
             Cases{"i32:runs:2^24:sorted:below=2^20", "i32:distinct:2^22:rows=256:below=256",
                   "f32:distinct:2^22:rows=2^17"}},
        {"algorithms",
         every({f32, both, {"2^22:rows=16", "2^22:rows=256"}, {"radix", "quicksort", "odd-even"}}) +
             every({f32, both, {"10^5", "2^22"}, {"radix", "quicksort"}})},
    };
}

const std::map<std::string, Cases> &suites() {
    static const std::map<std::string, Cases> made = make_suites();
    return made;
}

bool is_in(const char *suite, const std::string &name) {
    const Cases &cases = suites().at(suite);
    return std::count(cases.begin(), cases.end(), name) > 0;
}

} // namespace

void add_cases(Cases &cases, const std::string &name) {
    cases = cases + (suites().count(name) ? suites().at(name) : Cases{name});
}

double target(const std::string &name, const std::string &peer) {
    if (is_in("topk", name))
        return peer == "numpy" ? 4 : 1;
    return is_in("unique", name) ? 3 : 0;
}
