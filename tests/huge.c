/* More than 2^32 keys. Every input and output is a formula of its position, so
 * the host needs little memory and linear time. */
#include <inttypes.h>
#include <stdio.h>

#include "support/fixture.h"

enum { CHUNK_ITEMS = 1 << 18, MIN_POWER = 19, MAX_POWER = 32, EXTRA_WORDS = 100003 };

/* Writes the CHUNK_ITEMS items from position `first`. */
typedef void Formula(void *items, uint64_t first);

static const char *device;
static uint64_t base_count; /* a power of two */

/* ---- Formulas ---- */

static void rising_bytes(void *items, uint64_t first) {
    for (uint32_t i = 0; i < CHUNK_ITEMS; i++)
        ((uint8_t *)items)[i] = (uint8_t)(first + i);
}

static void falling_bytes(void *items, uint64_t first) {
    for (uint32_t i = 0; i < CHUNK_ITEMS; i++)
        ((uint8_t *)items)[i] = (uint8_t)(255 - first - i);
}

static void equal_runs_of_bytes(void *items, uint64_t first) {
    const uint64_t run = base_count / 256 + 1;
    for (uint64_t i = 0; i < CHUNK_ITEMS;) {
        const uint64_t left_in_run = run - (first + i) % run;
        const uint64_t length = left_in_run < CHUNK_ITEMS - i ? left_in_run : CHUNK_ITEMS - i;
        memset((uint8_t *)items + i, (int)((first + i) / run), length);
        i += length;
    }
}

static void zeros_then_rising_bytes(void *items, uint64_t first) {
    if (first < base_count)
        memset(items, 0, CHUNK_ITEMS);
    else
        rising_bytes(items, first);
}

/* Each number below base_count once, as every step is one-to-one; then zeros. */
static void shuffled_words(void *items, uint64_t first) {
    const uint32_t mask = first < base_count ? (uint32_t)(base_count - 1) : 0;
    for (uint32_t i = 0; i < CHUNK_ITEMS; i++) {
        const uint32_t word = ((uint32_t)first + i) * 0x9e3779b1U & mask;
        ((uint32_t *)items)[i] = (word ^ word >> 15) * 0x85ebca6bU & mask;
    }
}

static void sorted_words(void *items, uint64_t first) {
    for (uint32_t i = 0; i < CHUNK_ITEMS; i++)
        ((uint32_t *)items)[i] = (uint32_t)first + i - EXTRA_WORDS;
    if (first == 0)
        memset(items, 0, EXTRA_WORDS * sizeof(uint32_t));
}

/* ---- Running ---- */

typedef struct Keys {
    unisort_context *context;
    unisort_buffer buffer;
    uint64_t count;
    size_t item_bytes;
} Keys;

static uint32_t chunk[CHUNK_ITEMS], found[CHUNK_ITEMS];

static uint64_t chunk_bytes(const Keys *keys, uint64_t first) {
    const uint64_t left = keys->count - first;
    return keys->item_bytes * (left < CHUNK_ITEMS ? left : CHUNK_ITEMS);
}

static unisort_buffer chunk_place(const Keys *keys, uint64_t first) {
    return (unisort_buffer){keys->buffer.memory, keys->buffer.offset + first * keys->item_bytes};
}

static void write_keys(const Keys *keys, Formula *formula) {
    for (uint64_t first = 0; first < keys->count; first += CHUNK_ITEMS) {
        formula(chunk, first);
        assert_ok(unisort_buffer_write(keys->context, chunk_place(keys, first), chunk,
                                       chunk_bytes(keys, first), NULL));
    }
}

static bool keys_follow(const Keys *keys, Formula *formula) {
    for (uint64_t first = 0; first < keys->count; first += CHUNK_ITEMS) {
        formula(chunk, first);
        assert_ok(unisort_buffer_read(keys->context, found, chunk_place(keys, first),
                                      chunk_bytes(keys, first), NULL));
        if (memcmp(found, chunk, chunk_bytes(keys, first)) == 0)
            continue;
        uint64_t i = 0;
        while (load_item(found, keys->item_bytes, i) == load_item(chunk, keys->item_bytes, i))
            i++;
        print_error("at %" PRIu64 ": wanted %" PRIu64 ", found %" PRIu64 "\n", first + i,
                    load_item(chunk, keys->item_bytes, i), load_item(found, keys->item_bytes, i));
        return false;
    }
    return true;
}

typedef struct Run {
    Keys keys;
    unisort_plan *plan;
    unisort_buffers buffers;
    unisort_buffer made[SLOT_COUNT];
    size_t made_count;
} Run;

static void end_run(Run *run) {
    while (run->made_count > 0)
        unisort_buffer_free(run->keys.context, run->made[--run->made_count]);
    unisort_plan_destroy(run->plan);
    unisort_context_destroy(run->keys.context);
}

/* Skips the test if the device lacks the memory. */
static unisort_buffer add_buffer(Run *run, uint64_t bytes) {
    unisort_buffer buffer = {0};
    const unisort_status status =
        unisort_buffer_alloc(run->keys.context, bytes ? bytes : 1, &buffer);
    if (status == UNISORT_ERROR_OUT_OF_MEMORY) {
        end_run(run);
        skip();
    }
    assert_ok(status);
    return run->made[run->made_count++] = buffer;
}

/* Leaves the outputs to the caller. */
static Run begin_run(unisort_problem problem) {
    problem.size = sizeof problem;
    Run run = {
        .keys = {open_or_skip(device), {0}, problem.count, unisort_type_size(problem.key_type)}};
    run.plan = make_plan(run.keys.context, &(Case){.problem = problem});
    run.buffers.size = sizeof run.buffers;
    run.buffers.workspace_bytes = unisort_plan_workspace_bytes(run.plan);
    run.buffers.workspace = add_buffer(&run, run.buffers.workspace_bytes);
    run.buffers.keys_in = run.keys.buffer = add_buffer(&run, problem.count * run.keys.item_bytes);
    return run;
}

static void run_on(const Run *run, Formula *input) {
    write_keys(&run->keys, input);
    assert_ok(unisort_plan_run(run->plan, &run->buffers, NULL));
}

static uint64_t number_at(const Run *run, unisort_buffer numbers, uint64_t i) {
    uint64_t number = 0;
    numbers.offset += i * sizeof number;
    assert_ok(unisort_buffer_read(run->keys.context, &number, numbers, sizeof number, NULL));
    return number;
}

static void assert_sorts(unisort_problem problem, Formula *input, Formula *output) {
    Run run = begin_run(problem);
    run.buffers.keys_out = run.buffers.keys_in;
    run_on(&run, input);
    const bool passed = keys_follow(&run.keys, output);
    end_run(&run);
    assert_true(passed);
}

static void bytes_end_in_256_equal_runs(void **state) {
    (void)state;
    assert_sorts((unisort_problem){.key_type = UNISORT_U8, .count = base_count + 256}, rising_bytes,
                 equal_runs_of_bytes);
}

static void rows_of_bytes_are_reversed(void **state) {
    (void)state;
    assert_sorts(
        (unisort_problem){.key_type = UNISORT_U8, .count = base_count + 256, .row_length = 256},
        falling_bytes, rising_bytes);
}

static void shuffled_words_are_sorted(void **state) {
    (void)state;
    assert_sorts((unisort_problem){.key_type = UNISORT_U32, .count = base_count + EXTRA_WORDS},
                 shuffled_words, sorted_words);
}

static void the_largest_lie_past_the_power(void **state) {
    (void)state;
    enum { K = 300 };
    Run run = begin_run((unisort_problem){.operation = UNISORT_TOP_K,
                                          .key_type = UNISORT_U8,
                                          .direction = UNISORT_DESCENDING,
                                          .count = base_count + 256,
                                          .k = K});
    run.buffers.keys_out = add_buffer(&run, K);
    run.buffers.indices = add_buffer(&run, K * sizeof(uint64_t));
    run_on(&run, zeros_then_rising_bytes);
    for (uint64_t i = 0; i < K; i++)
        assert_int_equal(number_at(&run, run.buffers.indices, i),
                         i < 255 ? base_count + 255 - i : i - 255);
    end_run(&run);
}

static void one_run_is_longer_than_the_power(void **state) {
    (void)state;
    const uint64_t count = base_count + 256;
    Run run = begin_run((unisort_problem){
        .operation = UNISORT_RUN_LENGTHS, .key_type = UNISORT_U8, .count = count});
    run.buffers.keys_out = add_buffer(&run, count);
    run.buffers.counts = add_buffer(&run, count * sizeof(uint64_t));
    run.buffers.run_count = add_buffer(&run, sizeof(uint64_t));
    run_on(&run, zeros_then_rising_bytes);
    assert_int_equal(number_at(&run, run.buffers.run_count, 0), 256);
    for (uint64_t i = 0; i < 256; i++)
        assert_int_equal(number_at(&run, run.buffers.counts, i), i ? 1 : base_count + 1);
    end_run(&run);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_end_in_256_equal_runs),
        cmocka_unit_test(rows_of_bytes_are_reversed),
        cmocka_unit_test(shuffled_words_are_sorted),
        cmocka_unit_test(the_largest_lie_past_the_power),
        cmocka_unit_test(one_run_is_longer_than_the_power),
    };
    const long power = argc == 3 || argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (power < MIN_POWER || power > MAX_POWER) {
        printf("usage: %s DEVICE POWER [PATTERN]\n"
               "Sorts just over 2^POWER keys, for a POWER from %d to %d, which takes about 45 GB.\n"
               "PATTERN picks tests by name.\n",
               argv[0], MIN_POWER, MAX_POWER);
        return EXIT_FAILURE;
    }
    device = argv[1];
    base_count = 1ULL << power;
    cmocka_set_test_filter(argv[3]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
