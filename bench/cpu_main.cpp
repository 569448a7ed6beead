// Times unisort's one-call host API on the CPU beside its peers, and checks every output.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "cpu_peers.hpp"
#include "cpu_suites.hpp"

namespace {

const char *const usage = R"(usage: bench-cpu [OPTION]... SUITE|CASE...
options:
  --filter TEXT   only cases whose names contain this; may be repeated, and all must match
  --skip PEER     leave out vqsort, numpy, numpy-stable or partial_sort; may be repeated
  --seconds S     time to spend on the runs of each case (default 0.5)
  --csv FILE      write every contender's time there too
Here an argsort gives 64-bit indices and no keys, and pairs are not measured.
)";

struct Options {
    std::vector<std::string> cases;
    std::vector<std::string> filters;
    std::vector<std::string> skipped;
    bool parallel_peer = false;
    double seconds = 0.5;
    std::string csv;
};

Options parse_options(const std::vector<std::string> &words) {
    Options options;
    for (size_t i = 0; i < words.size(); i++) {
        bool has_value = i + 1 < words.size();
        if (words[i] == "--filter" && has_value)
            options.filters.push_back(words[++i]);
        else if (words[i] == "--skip" && has_value)
            options.skipped.push_back(words[++i]);
        else if (words[i] == "--seconds" && has_value)
            options.seconds = std::stod(words[++i]);
        else if (words[i] == "--csv" && has_value)
            options.csv = words[++i];
        else if (words[i][0] == '-')
            throw std::invalid_argument(words[i] + " is no option, or lacks its value");
        else
            add_cases(options.cases, words[i]);
        options.parallel_peer |= words[i] == "scaling";
    }
    for (const std::string &filter : options.filters) {
        auto misses = [&](const std::string &name) {
            return (":" + name + ":").find(filter) == std::string::npos;
        };
        options.cases.erase(std::remove_if(options.cases.begin(), options.cases.end(), misses),
                            options.cases.end());
    }
    if (options.cases.empty())
        throw std::invalid_argument("no case is selected");
    return options;
}

void check(unisort_status status) {
    if (status != UNISORT_OK)
        throw std::runtime_error(unisort_last_error());
}

unisort_device_info cpu_device() {
    unisort_context *context = nullptr;
    unisort_device_info info{};
    info.size = sizeof info;
    check(unisort_context_create("cpu", &context));
    check(unisort_context_device(context, &info));
    unisort_context_destroy(context);
    return info;
}

Contender unisort_on(Workload &load) {
    const Case &c = load.what;
    unisort_problem problem = c.problem();
    problem.operation = load.argsort ? UNISORT_ARGSORT : c.operation;
    problem.index_size = 0;
    auto place = [](auto &items) { return items.empty() ? nullptr : items.data(); };
    unisort_arrays arrays{};
    arrays.size = sizeof arrays;
    arrays.keys_in = load.keys.data();
    arrays.keys_out = place(c.operation == UNISORT_SORT ? load.keys : load.keys_out);
    arrays.indices = place(load.indices);
    arrays.counts = place(load.counts);
    arrays.run_count = c.finds_runs() ? &load.run_count : nullptr;
    arrays.offsets = load.row_length ? nullptr : load.offsets.data();
    return {"unisort", true, [=] { check(unisort_run_host(&problem, &arrays, "cpu")); }};
}

double time_once(Workload &load, const Contender &contender) {
    load.reset();
    auto start = std::chrono::steady_clock::now();
    contender.run();
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    contender.fetch();
    return taken.count();
}

// Times each contender's first run and checks its output. A peer that is wrong leaves the race.
std::vector<double> qualify(Workload &load, std::vector<Contender> &contenders) {
    std::vector<double> times;
    for (auto contender = contenders.begin(); contender != contenders.end();) {
        double time = time_once(load, *contender);
        if (load.output_is_right(contender->stable)) {
            times.push_back(time);
            ++contender;
            continue;
        }
        std::string complaint = contender->name + " is wrong on " + load.name;
        if (contender == contenders.begin())
            throw std::runtime_error(complaint);
        std::printf("%s, and is left out\n", complaint.c_str());
        contender = contenders.erase(contender);
    }
    return times;
}

// Each contender's median. After a first run, they take turns. A sort that was far behind another
// in that run, and slow enough to hold the benchmark up, keeps its first time.
std::vector<double> race(Workload &load, std::vector<Contender> &contenders, double seconds) {
    std::vector<double> medians = qualify(load, contenders);
    double best_peer = HUGE_VAL;
    for (size_t i = 1; i < medians.size() && load.what.is_sort(); i++)
        best_peer = std::min(best_peer, medians[i]);

    std::vector<std::vector<double>> times(contenders.size());
    for (double spent = 0; times[0].size() < 5 || spent < seconds;)
        for (size_t i = 0; i < contenders.size(); i++)
            if (i == 0 || medians[i] <= std::max(2 * best_peer, 1e-3))
                spent += times[i].emplace_back(time_once(load, contenders[i]));
    for (size_t i = 0; i < contenders.size(); i++) {
        std::sort(times[i].begin(), times[i].end());
        if (!times[i].empty())
            medians[i] = times[i][times[i].size() / 2];
    }
    return medians;
}

std::vector<Contender> contenders_for(Workload &load, const Options &options, unsigned threads) {
    std::vector<Contender> all{unisort_on(load)};
    add_vqsort(all, load, threads);
    add_numpy(all, load, threads);
    add_partial_sort(all, load, threads);
    if (options.parallel_peer)
        add_parallel_mode(all, load, threads);
    auto is_skipped = [&](const Contender &peer) {
        return std::count(options.skipped.begin(), options.skipped.end(), peer.name) > 0;
    };
    all.erase(std::remove_if(all.begin() + 1, all.end(), is_skipped), all.end());
    return all;
}

void run(const Options &options) {
    unisort_device_info device = cpu_device();
    std::printf("%s, %u threads; %s; %s\nmedian times in ms\n", device.name, device.compute_units,
                vqsort_version().c_str(), numpy_version().c_str());
    std::ofstream csv;
    if (!options.csv.empty()) {
        csv.exceptions(std::ios::failbit);
        csv.open(options.csv);
        csv << "case,count,row_length,contender,ms\n";
    }

    std::pair<double, std::string> worst{HUGE_VAL, ""};
    for (const std::string &name : options.cases) {
        Workload load(name);
        std::vector<Contender> contenders = contenders_for(load, options, device.compute_units);
        std::vector<double> times = race(load, contenders, options.seconds);
        std::printf("%-42s", name.c_str());
        if (times.size() > 1) {
            double speed_up = *std::min_element(times.begin() + 1, times.end()) / times[0];
            worst = std::min(worst, {speed_up, name});
            std::printf("%6.2fx", speed_up);
        }
        for (size_t i = 0; i < times.size(); i++) {
            std::printf("  %s %.4g", contenders[i].name.c_str(), times[i] * 1e3);
            if (double aim = target(name, contenders[i].name); i > 0 && aim > 0)
                std::printf(" (%.1fx; %gx %s)", times[i] / times[0], aim,
                            times[i] >= aim * times[0] ? "met" : "UNMET");
            if (csv.is_open())
                csv << name << ',' << load.what.count << ',' << load.what.row_length << ','
                    << contenders[i].name << ',' << times[i] * 1e3 << '\n';
        }
        std::printf("\n");
        std::fflush(stdout);
    }
    if (!worst.second.empty())
        std::printf("worst speed-up: %.2fx (%s)\n", worst.first, worst.second.c_str());
}

} // namespace

int main(int argc, char **argv) {
    try {
        run(parse_options({argv + 1, argv + argc}));
        return 0;
    } catch (const std::invalid_argument &error) {
        std::fprintf(stderr, "bench-cpu: %s\n%s%s%s", error.what(), usage, suite_help, case_help);
        return 2;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "bench-cpu: %s\n", error.what());
        return 1;
    }
}
