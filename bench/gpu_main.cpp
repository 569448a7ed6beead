// Times the library beside CUB on the first NVIDIA card and prints one CSV row for each case and
// device. gpu.py adds the other peers and makes the tables.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include <getopt.h>
#include <unistd.h>

#include "gpu_library.hpp"

namespace {

const char *const usage =
    "Usage: bench-gpu [OPTION...] CASE...\n"
    "  --devices A,B  cuda (default), opencl, opencl:N, portable (vendor-neutral OpenCL)\n"
    "  --no-peers     time only the library\n"
    "  --once         one cold run of the library alone, for a profiler\n"
    "  --explain      print each plan on standard error\n"
    "  --limit S      end the process when a case takes S seconds on one device (default 60)\n";

struct Options {
    std::vector<Library> libraries;
    bool peers = true;
    bool once = false;
    bool explain = false;
    unsigned limit_s = 60;
};

Options parse_options(int argc, char **argv) {
    static const option known[] = {{"devices", required_argument, nullptr, 'd'},
                                   {"no-peers", no_argument, nullptr, 'n'},
                                   {"once", no_argument, nullptr, 'o'},
                                   {"explain", no_argument, nullptr, 'e'},
                                   {"limit", required_argument, nullptr, 'l'},
                                   {"help", no_argument, nullptr, 'h'},
                                   {}};
    Options options;
    std::istringstream devices("cuda");
    for (int letter = 0; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
        if (letter == 'd') {
            devices.str(optarg);
        } else if (letter == 'n' || letter == 'o') {
            options.peers = false;
            options.once |= letter == 'o';
        } else if (letter == 'e') {
            options.explain = true;
        } else if (letter == 'l') {
            options.limit_s = std::strtoul(optarg, nullptr, 10);
        } else {
            std::printf("%s\n%s", usage, case_help);
            std::exit(letter == 'h' ? 0 : 2);
        }
    }
    for (std::string name; std::getline(devices, name, ',');)
        options.libraries.emplace_back(name);
    return options;
}

// The message of what `action` throws; empty if it throws nothing.
std::string failure_of(const Action &action) {
    try {
        action();
        return "";
    } catch (const std::exception &error) {
        return std::string("ERROR: ") + error.what();
    }
}

// What a case's rows have in common.
struct Baseline {
    Peer peer;
    double floor_ms = 0;
};

const char *const columns = "case,device,type,distribution,seed,key_size,count,row_length,ragged,"
                            "payload_size,operation,below,k,largest,count_size,"
                            "ms,peer,peer_ms,floor_ms,bytes,peer_bytes,status";

void print_row(const char *text, const Library &library, const Case &c, const Baseline &baseline,
               const Measurement &ours, std::string status) {
    const Peer &peer = baseline.peer;
    if (status.empty())
        status = peer.fault.empty() ? "ok" : "ok; CUB " + peer.fault;
    std::replace_if(
        status.begin(), status.end(), [](char letter) { return letter == '"' || letter == '\n'; },
        ' ');
    std::printf("%s,%s,%d,%d,%" PRIu64 ",%d,%" PRIu64 ",%" PRIu64 ",%d,%u,", text,
                library.name().c_str(), c.type, c.distribution, c.seed, dist_width(c.type) / 8,
                c.count, c.row_length, c.ragged, c.payload_size);
    std::printf("%s,%" PRIu64 ",%" PRIu64 ",%d,%u,", operation_name(c.operation), c.below, c.k,
                c.largest, c.count_size);
    std::printf("%.5f,%s,%.5f,%.5f,%" PRIu64 ",%" PRIu64 ",\"%s\"\n", ours.ms, peer.name.c_str(),
                peer.name.empty() ? 0 : peer.ms, baseline.floor_ms, ours.bytes, peer.bytes,
                status.c_str());
    std::fflush(stdout);
}

Baseline time_baseline(Card &card, const Options &options, double copy_bytes_per_ms) {
    Baseline baseline;
    if (options.once)
        return baseline;
    if (card.current.on_host)
        return {time_bare_copies(card), time_page_locked_copies(card)};
    if (options.peers) {
        const std::string failure = failure_of([&] { baseline.peer = time_cub(card); });
        baseline.peer.fault += failure;
    }
    baseline.floor_ms = static_cast<double>(card.current.traffic()) / copy_bytes_per_ms;
    return baseline;
}

bool run_case(const char *text, Card &card, Options &options, double copy_bytes_per_ms) {
    const Method method = [&](const Stopwatch &time) {
        return options.once ? time(1) : median_ms(time);
    };
    Case c;
    Baseline baseline;
    alarm(options.limit_s);
    const std::string set_up_failure = failure_of([&] {
        c = parse_case(text);
        card.load(c);
        baseline = time_baseline(card, options, copy_bytes_per_ms);
    });

    bool all_right = true;
    for (Library &library : options.libraries) {
        alarm(options.limit_s);
        Measurement ours;
        std::string status = set_up_failure;
        if (status.empty()) {
            const std::string failure = failure_of([&] {
                ours = library.measure(card, method);
                status = card.fault();
            });
            status += failure;
        }
        if (options.explain)
            std::fputs(ours.plan.c_str(), stderr);
        print_row(text, library, c, baseline, ours, status);
        all_right &= status.empty();
        if (!card_is_usable())
            std::_Exit(3); // gpu.py starts again from the next case
    }
    return all_right;
}

} // namespace

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    Card card;
    double copy_bytes_per_ms = 0;
    const std::string failure = failure_of([&] {
        std::printf("# %s; unisort %s\n", card_description().c_str(), unisort_version());
        if (!options.once) {
            copy_bytes_per_ms = card_copy_bytes_per_ms(card);
            std::printf("# a copy moves %.2f TB/s\n", copy_bytes_per_ms / 1e9);
        }
    });
    if (!failure.empty()) {
        std::fprintf(stderr, "bench-gpu: %s\n", failure.c_str());
        return 2;
    }
    for (Library &library : options.libraries) {
        std::string description;
        const std::string missing = failure_of([&] { description = library.description(); });
        std::printf("# %s: %s\n", library.name().c_str(), (description + missing).c_str());
    }
    std::puts(columns);
    std::fflush(stdout);

    bool all_right = true;
    for (int i = optind; i < argc; i++)
        all_right &= run_case(argv[i], card, options, copy_bytes_per_ms);
    return all_right ? 0 : 1;
}
