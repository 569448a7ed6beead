#include "core/beyond/sizing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/job.h"
#include "core/plan.h"
#include "core/threads.h"

enum {
    OPERAND_ALIGNMENT = 256,
    GRAIN_BYTES = 2 << 20, /* in which drivers hand out memory */
    /* A CPU's kernels use every core, so further lanes only hide the copies. */
    MAX_CPU_LANES = 4,
    /* With fewer items a chunk's launches and waits show. With more than the second there is
     * nothing left to gain, and the lanes take long to fill and to drain. */
    GOOD_CHUNK_ITEMS = 1 << 20,
    AMPLE_CHUNK_ITEMS = 1 << 24
};

uint64_t us_lay_out(const Operands *operands, uint64_t offsets[SLOT_COUNT]) {
    uint64_t end = 0;
    for (Slot slot = SLOT_NONE; slot < SLOT_COUNT; slot++) {
        Slot input = us_slot_input(operands, slot);
        bool shares = operands->at[input].bytes > 0;
        offsets[slot] = shares ? offsets[input] : end;
        end += shares ? 0 : us_round_up(operands->at[slot].bytes, OPERAND_ALIGNMENT);
    }
    return end;
}

static uint64_t share_of(uint64_t room, uint32_t lanes) {
    uint64_t share = room / lanes;
    return share < GRAIN_BYTES ? share : share - share % GRAIN_BYTES;
}

static uint64_t a_little_fewer(uint64_t items) {
    return us_max(items - items / 16, MIN_CHUNK_ITEMS);
}

/* ---- A guess, for which no kernel is built ---- */

typedef struct Guess {
    const Call *call;
    const Capabilities *caps;
    uint64_t room;
    uint64_t longest;
} Guess;

/* For the first chunk: a group of rows, or else a part of a long range. Trouble counts as none, and
 * is left for the real plans to report. */
static uint64_t likely_bytes(const Guess *guess, uint64_t items) {
    Division division = us_division(guess->call, items);
    uint64_t row_length = guess->call->job.row_length;
    Chunk chunk = {.kind = CHUNK_PART, .count = items, .range_length = 2 * items};
    if (row_length > 0 && row_length <= items)
        chunk = (Chunk){.kind = CHUNK_GROUP, .count = items - items % row_length};
    Errand errand = us_errand(&division, &chunk, 0);

    Job job;
    if (us_job_make(&errand.problem, &job) != UNISORT_OK)
        return 0;
    Schedule schedule = {0};
    us_solve(&schedule, &job, guess->caps);
    Operands operands = us_operands(&job, schedule.workspace_bytes);
    us_schedule_free(&schedule);
    uint64_t offsets[SLOT_COUNT];
    return us_lay_out(&operands, offsets);
}

static uint64_t likely_items(const Guess *guess, uint32_t lanes) {
    const Job *job = &guess->call->job;
    uint64_t share = share_of(guess->room, lanes);
    uint64_t items = us_max(us_min(share / job->key_bytes, job->count), MIN_CHUNK_ITEMS);
    while (items > MIN_CHUNK_ITEMS && likely_bytes(guess, items) > share)
        items = a_little_fewer(items);
    return items;
}

static bool takes_no_more_passes(const Guess *guess, uint64_t items, uint64_t than_items) {
    return us_merges_for(guess->longest, items) <= us_merges_for(guess->longest, than_items);
}

/* Each lane has a thread to copy for it, and one's transfers overlap another's kernels. So there
 * are as many as there are cores, unless that costs a pass or makes the chunks short. There are two
 * at least, unless a lane's fixed needs take most of its share. */
static uint32_t choose_lanes(const Guess *guess) {
    uint64_t items_of_two = likely_items(guess, 2);
    if (items_of_two < us_max(likely_items(guess, 1) / 3, MIN_CHUNK_ITEMS + 1))
        return 1;
    uint64_t most = guess->caps->is_cpu ? MAX_CPU_LANES : MAX_SIDE_BY_SIDE;
    for (uint32_t lanes = (uint32_t)us_min(us_core_count(), most); lanes > 2; lanes /= 2) {
        uint64_t items = likely_items(guess, lanes);
        if (items >= GOOD_CHUNK_ITEMS && takes_no_more_passes(guess, items, items_of_two))
            return lanes;
    }
    return 2;
}

static uint64_t choose_items(const Guess *guess, uint32_t lanes) {
    uint64_t items = likely_items(guess, lanes);
    while (items / 2 >= AMPLE_CHUNK_ITEMS && takes_no_more_passes(guess, items / 2, items))
        items /= 2;
    return items;
}

/* ---- The real needs ---- */

/* A shorter chunk may take another method and more memory, so every errand is planned, or all up
 * to the first that takes more than `most`. */
static unisort_status measure(Kit *kit, const Division *division, uint64_t most, Sizes *sizes) {
    sizes->lane_bytes = sizes->work = 0;
    for (uint32_t pass = 0; pass < division->passes; pass++) {
        for (size_t i = 0; i < division->chunk_count && sizes->lane_bytes <= most; i++) {
            Errand errand = us_errand(division, &division->chunks[i], pass);
            sizes->work += errand.problem.count;
            if (errand.kind != ERRAND_SORT && errand.kind != ERRAND_MERGE)
                continue;
            const unisort_plan *plan;
            US_TRY(us_kit_plan(kit, &errand.problem, &plan));
            uint64_t offsets[SLOT_COUNT];
            sizes->lane_bytes = us_max(sizes->lane_bytes, us_lay_out(&plan->operands, offsets));
        }
    }
    return UNISORT_OK;
}

static unisort_status refuse(const Kit *kit, const Call *call, uint64_t room, uint64_t least) {
    const char *device = kit->context->device->info.id;
    if (room < call->memory_limit)
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY,
                       "%s has too little free memory: even in chunks this problem takes %" PRIu64
                       " bytes",
                       device, least);
    if (call->whole_bytes > 0)
        least = us_min(least, call->whole_bytes);
    return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY,
                   "a memory limit of %" PRIu64 " bytes is too small for this problem on %s; raise "
                   "it to at least %" PRIu64 "K",
                   room, device, us_div_up(least, 1024));
}

unisort_status us_divide(Kit *kit, const Call *call, uint64_t room, Division *division,
                         Sizes *sizes) {
    Guess guess = {call, &kit->context->caps, room, us_longest_range(call)};
    sizes->lanes = choose_lanes(&guess);
    uint64_t share = share_of(room, sizes->lanes);
    for (uint64_t items = choose_items(&guess, sizes->lanes);; items = a_little_fewer(items)) {
        *division = us_division(call, items);
        US_TRY(us_list_chunks(division));
        US_TRY(measure(kit, division, items > MIN_CHUNK_ITEMS ? share : UINT64_MAX, sizes));
        if (items == MIN_CHUNK_ITEMS) {
            uint64_t fitting = room / us_max(sizes->lane_bytes, 1);
            sizes->lanes = (uint32_t)us_min(sizes->lanes, fitting);
            return fitting > 0 ? UNISORT_OK : refuse(kit, call, room, sizes->lane_bytes);
        }
        if (sizes->lane_bytes <= share)
            return UNISORT_OK;
        free(division->chunks);
    }
}
