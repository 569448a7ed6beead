#include "core/beyond/passes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backend_opencl/pages.h"
#include "core/beyond/lane.h"
#include "core/beyond/sizing.h"
#include "core/error.h"
#include "core/threads.h"

typedef struct Worker {
    struct Passes *passes;
    Lane lane;
} Worker;

typedef struct Passes {
    Call *call;
    Division division;
    Sizes sizes;
    Items stores[STORE_COUNT];
    Worker workers[MAX_SIDE_BY_SIDE];

    uint32_t pass;
    _Atomic size_t next_chunk;
    _Atomic uint64_t work_done;
    atomic_bool has_failed;
} Passes;

/* ---- Setting up ---- */

/* Its pages come into being as the lanes first write to them, and so side by side. */
static unisort_status add_scratch(Passes *passes, Store store) {
    const Job *job = &passes->call->job;
    uint64_t items = passes->division.scratch_items;
    if (items == 0)
        return UNISORT_OK;
    uint64_t bytes = items * (job->key_bytes + job->value_bytes);
    char *scratch = us_alloc_pages(bytes);
    if (!scratch)
        return US_FAIL(
            UNISORT_ERROR_OUT_OF_MEMORY,
            "the host has no room for the %" PRIu64 " bytes that sorting in chunks takes", bytes);
    passes->stores[store] =
        (Items){scratch, job->value_bytes ? scratch + items * job->key_bytes : NULL};
    return UNISORT_OK;
}

static unisort_status add_stores(Passes *passes) {
    void *const *arrays = passes->call->arrays;
    passes->stores[STORE_INPUT] = (Items){arrays[SLOT_KEYS_IN], arrays[SLOT_VALUES_IN]};
    passes->stores[STORE_OUTPUT] =
        (Items){arrays[SLOT_KEYS_OUT], arrays[passes->call->job.values_out.slot]};
    US_TRY(add_scratch(passes, STORE_SCRATCH));
    return passes->division.passes > 2 ? add_scratch(passes, STORE_SPARE) : UNISORT_OK;
}

static unisort_status add_worker(Passes *passes, unisort_context *context, Worker *worker) {
    Lane *lane = &worker->lane;
    worker->passes = passes;
    lane->call = passes->call;
    lane->stores = passes->stores;
    if (!lane->kit)
        US_TRY(us_kit_take(context, &lane->kit));
    us_kit_empty(lane->kit);
    lane->kit->lane_cores = (uint32_t)us_div_up(us_core_count(), passes->sizes.lanes);
    if (!passes->call->job.segment_count)
        return UNISORT_OK;
    lane->offsets = malloc((passes->division.most_ranges + 1) * sizeof *lane->offsets);
    return lane->offsets ? UNISORT_OK : US_NO_HOST_MEMORY();
}

/* The first kit claims the memory of all at once. */
static unisort_status set_up(Passes *passes, unisort_context *context, uint64_t room) {
    Call *call = passes->call;
    Sizes *sizes = &passes->sizes;
    Kit **first = &passes->workers[0].lane.kit;
    US_TRY(us_kit_take(context, first));
    US_TRY(us_divide(*first, call, room, &passes->division, sizes));
    US_TRY(add_stores(passes));
    for (uint32_t i = 0; i < sizes->lanes; i++)
        US_TRY(add_worker(passes, context, &passes->workers[i]));

    call->tried_bytes = sizes->lanes * sizes->lane_bytes;
    us_kit_claim(*first, call->tried_bytes, call->memory_limit);
    for (uint32_t i = 0; i < sizes->lanes; i++) {
        Kit *kit = passes->workers[i].lane.kit;
        US_TRY(us_kit_grow(kit, &kit->owned[LANE_SLOT], MEMORY_DEVICE, sizes->lane_bytes));
    }
    return UNISORT_OK;
}

/* Backwards, so that the first kit's claim outlasts the memory of the others. */
static void tear_down(Passes *passes, bool is_sound) {
    for (size_t i = MAX_SIDE_BY_SIDE; i-- > 0;) {
        Lane *lane = &passes->workers[i].lane;
        if (lane->kit && is_sound)
            us_kit_return(lane->kit);
        else if (lane->kit)
            us_kit_destroy(lane->kit);
        free(lane->offsets);
    }
    free(passes->stores[STORE_SCRATCH].keys);
    free(passes->stores[STORE_SPARE].keys);
    free(passes->division.chunks);
}

/* ---- Running ---- */

static bool replaces_input(const Passes *passes) {
    return passes->division.is_in_place && passes->pass + 1 == passes->division.passes;
}

static unisort_status report(const Passes *passes, bool can_stop) {
    const Call *call = passes->call;
    double done = (double)passes->work_done / (double)us_max(passes->sizes.work, 1);
    if (call->progress && call->progress(call->progress_context, done) != 0 && can_stop)
        return US_FAIL(UNISORT_ERROR_STOPPED, "the progress function stopped the call");
    return UNISORT_OK;
}

static unisort_status work_on(Worker *worker, const Chunk *chunk) {
    Passes *passes = worker->passes;
    Errand errand = us_errand(&passes->division, chunk, passes->pass);
    if (errand.kind == ERRAND_NONE)
        return UNISORT_OK;
    if (!replaces_input(passes)) {
        US_TRY(us_run_errand(&worker->lane, chunk, &errand));
    } else if (passes->has_failed || us_run_errand(&worker->lane, chunk, &errand) != UNISORT_OK) {
        passes->has_failed = true;
        us_run_errand_on_host(&worker->lane, &errand);
    }
    passes->work_done += errand.problem.count;

    bool is_caller = worker == passes->workers;
    return is_caller ? report(passes, !replaces_input(passes)) : UNISORT_OK;
}

static unisort_status work_on_chunks(void *task) {
    Worker *worker = task;
    Passes *passes = worker->passes;
    const Division *division = &passes->division;
    for (size_t i; (i = passes->next_chunk++) < division->chunk_count;) {
        unisort_status status = work_on(worker, &division->chunks[i]);
        if (status != UNISORT_OK) {
            passes->next_chunk = division->chunk_count;
            return status;
        }
    }
    return UNISORT_OK;
}

static unisort_status run_passes(Passes *passes) {
    for (; passes->pass < passes->division.passes; passes->pass++) {
        US_TRY(report(passes, true));
        passes->next_chunk = 0;
        US_TRY(us_side_by_side(work_on_chunks, passes->workers, sizeof *passes->workers,
                               passes->sizes.lanes));
    }
    return report(passes, false);
}

unisort_status us_run_in_chunks(unisort_context *context, Call *call, uint64_t room) {
    Passes passes = {.call = call};
    unisort_status status = set_up(&passes, context, room);
    if (status == UNISORT_OK)
        status = run_passes(&passes);
    tear_down(&passes, status == UNISORT_OK && !passes.has_failed);
    return status;
}
