/* Ranks on invented hosts. */
#include "mpi/placement.h"

#include <stdio.h>

#include "suite.h"

#define GPU(id_text, name_text)                                                                    \
    {                                                                                              \
        .size = sizeof(unisort_device_info), .id = {id_text}, .name = { name_text }                \
    }

static const unisort_device_info host[] = {
    GPU("cuda:0", "NVIDIA H100"),   GPU("cuda:1", "NVIDIA H100"),
    GPU("opencl:0", "NVIDIA H100"), GPU("opencl:1", "gfx90a"),
    GPU("opencl:2", "NVIDIA H100"), {.id = "opencl:3", .name = "Xeon", .kind = UNISORT_DEVICE_CPU},
};

/* The ids that five ranks get, if the host lists its devices from `first` on. */
static void assert_dealt(size_t first, const char *backend, const char *wanted) {
    char ids[128] = "";
    for (size_t turn = 0, length = 0; turn < 5; turn++) {
        const unisort_device_info *gpu =
            us_deal_gpu(host + first, LENGTH_OF(host) - first, backend, turn);
        length += (size_t)sprintf(ids + length, "%s%s", turn ? " " : "", gpu ? gpu->id : "-");
    }
    assert_string_equal(ids, wanted);
}

static void each_card_is_dealt_once(void **state) {
    (void)state;
    assert_dealt(0, "", "cuda:0 cuda:1 opencl:1 cuda:0 cuda:1");
    assert_dealt(0, "cuda", "cuda:0 cuda:1 cuda:0 cuda:1 cuda:0");
    assert_dealt(0, "opencl", "opencl:0 opencl:1 opencl:2 opencl:0 opencl:1");
    assert_dealt(1, "", "cuda:1 opencl:1 cuda:1 opencl:1 cuda:1");
    assert_dealt(2, "", "opencl:0 opencl:1 opencl:2 opencl:0 opencl:1");
    assert_dealt(5, "", "- - - - -");
}

/* Gives the device of this rank's last sort. */
static const char *sort_on_host(const char *device, unisort_status wanted) {
    Recipe recipe = pairs_recipe(1000);
    Spread spread = spread_make(&recipe, MPI_COMM_WORLD);
    spread.device = device;
    spies.devices = host;
    spies.device_count = LENGTH_OF(host);
    assert_int_equal(spread_sort(&spread), wanted);
    spies.devices = NULL;
    if (wanted == UNISORT_OK) {
        assert_sorted(&spread);
        assert_string_equal(spread.report.device, spies.sorted_on);
    }
    spread_free(&spread);
    return spies.sorted_on;
}

static unisort_device_info real_cpu(void) {
    const unisort_problem any = {.size = sizeof any, .key_type = UNISORT_U32};
    unisort_device_info cpu = {.size = sizeof cpu};
    assert_ok(unisort_host_device(&any, "cpu", &cpu));
    return cpu;
}

static void ranks_sort_on_the_cards_they_are_dealt(void **state) {
    (void)state;
    static const char *const cards[] = {"cuda:0", "cuda:1", "opencl:1"};
    static const char *const opencl_cards[] = {"opencl:0", "opencl:1", "opencl:2"};
    int turn = rank_in(MPI_COMM_WORLD) % 3;
    assert_string_equal(sort_on_host("auto", UNISORT_OK), cards[turn]);
    assert_string_equal(sort_on_host("opencl", UNISORT_OK), opencl_cards[turn]);
    assert_string_equal(sort_on_host("opencl:0", UNISORT_OK), "opencl:0");
    assert_string_equal(sort_on_host("cpu", UNISORT_OK), real_cpu().id);
}

static void a_full_card_gives_way_to_the_cpu_unless_it_was_asked_for(void **state) {
    (void)state;
    spies.sort_failure = UNISORT_ERROR_OUT_OF_MEMORY;
    spies.sorts_left = 1;
    assert_string_equal(sort_on_host("auto", UNISORT_OK), real_cpu().id);
    spies.sorts_left = 1;
    sort_on_host("opencl", UNISORT_ERROR_OUT_OF_MEMORY);
}

static uint32_t threads_of(int core_count, int sharers_each) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    int sharers[CPU_SETSIZE] = {0};
    for (int core = 5; core < 5 + core_count; core++) {
        CPU_SET(core, &cores);
        sharers[core] = sharers_each;
    }
    return us_fair_threads(&cores, sharers);
}

static void cores_are_shared_out(void **state) {
    (void)state;
    assert_int_equal(threads_of(16, 1), 16);
    assert_int_equal(threads_of(16, 3), 5);
    assert_int_equal(threads_of(18, 6), 3);
    assert_int_equal(threads_of(4, 1), 4);
    assert_int_equal(threads_of(2, 16), 1);
}

/* The first sort of the process was among all the ranks, which are bound to no cores. */
static void the_cpu_runs_the_threads_of_its_share(void **state) {
    (void)state;
    assert_null(getenv("POCL_MAX_PTHREAD_COUNT"));
    unisort_device_info cpu = real_cpu();
    if (strncmp(cpu.name, "pthread-", 8) != 0 && strncmp(cpu.name, "cpu-", 4) != 0)
        skip(); /* not PoCL */
    cpu_set_t cores;
    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    assert_int_equal(cpu.compute_units, threads_of(CPU_COUNT(&cores), size_of(MPI_COMM_WORLD)));
}

int run_placement(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_card_is_dealt_once),
        cmocka_unit_test(ranks_sort_on_the_cards_they_are_dealt),
        cmocka_unit_test(a_full_card_gives_way_to_the_cpu_unless_it_was_asked_for),
        cmocka_unit_test(cores_are_shared_out),
        cmocka_unit_test(the_cpu_runs_the_threads_of_its_share),
    };
    return cmocka_run_group_tests_name("placement", tests, NULL, NULL);
}
