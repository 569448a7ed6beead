#include "searcher.h"

#include <sys/param.h>

#include "arrays.h"

#define UNLIMITED_WORK UINT64_MAX

enum {
    TREE_GROUP_SIZE = 1024, /* one group is all that the tree gets */
    GROUP_SIZE = 256,       /* most other searches see a few dozen nodes */
    MAX_STATE_BYTES = 1 << 30,
    /* The host needs the adjacency and room of its own to search. That pays after some launches,
     * and one more for so many arcs. */
    LAUNCHES_BEFORE_HOST = 32,
    ARCS_COPIED_A_LAUNCH = 1 << 15,
};

static GraphParams sizes_of(const Searcher *searcher) {
    return (GraphParams){searcher->graph->nodes.count, searcher->graph->arc_count};
}

static bool argsort(Searcher *searcher, unisort_operation operation, unisort_type type, u32 count,
                    unisort_buffers buffers) {
    const unisort_problem problem = {
        .operation = operation, .key_type = type, .count = count, .index_size = sizeof(u32)};
    return device_solve(searcher->device, problem, buffers);
}

/* Groups the arcs by `nodes`, which is one of their ends. */
static bool build_adjacency(Searcher *searcher, const Slab *nodes) {
    Device *device = searcher->device;
    GraphParams sizes = sizes_of(searcher);
    return device_reserve(device, &searcher->keys, sizes.arc_count * sizeof(u32)) &&
           device_reserve(device, &searcher->order, sizes.arc_count * sizeof(u32)) &&
           device_reserve(device, &searcher->starts, (sizes.node_count + 1) * sizeof(u32)) &&
           argsort(searcher, UNISORT_ARGSORT_WITH_KEYS, UNISORT_U32, sizes.arc_count,
                   (unisort_buffers){.keys_in = nodes->buffer,
                                     .keys_out = searcher->keys.buffer,
                                     .indices = searcher->order.buffer}) &&
           device_launch(device,
                         &(Launch){"find_starts", device->limits.compute_units,
                                   MIN(GROUP_SIZE, device->limits.max_group_size), PARAMS(sizes),
                                   BUFFERS(searcher->keys.buffer, searcher->starts.buffer)});
}

/* Every group needs room for a search of the whole graph, so memory may limit their number. */
static bool reserve_groups(Searcher *searcher) {
    Device *device = searcher->device;
    GraphParams sizes = sizes_of(searcher);
    u64 visit_bytes = sizes.node_count * sizeof(Visit);
    u64 list_bytes = sizes.node_count * sizeof(u32[2]);
    u64 offer_bytes = device->limits.is_cpu ? 0 : sizes.arc_count * sizeof(Offer);
    u64 budget = MIN(MAX_STATE_BYTES, device->info.memory_bytes / 8);
    u64 groups =
        MIN(device->limits.compute_units, budget / (visit_bytes + list_bytes + offer_bytes));
    searcher->groups = (u32)MAX(groups, 1);
    searcher->next_stamp = NONE;
    return device_reserve(device, &searcher->visits, searcher->groups * visit_bytes) &&
           device_reserve(device, &searcher->lists, searcher->groups * list_bytes) &&
           device_reserve(device, &searcher->offers, searcher->groups * offer_bytes);
}

static bool launch_searches(Searcher *searcher, const Batch *batch, Cost limit, u64 allowance) {
    Device *device = searcher->device;
    GraphParams sizes = sizes_of(searcher);
    u32 spur_count = batch->spur_count, searches = MAX(spur_count, 1);
    if (searcher->next_stamp > NONE - searches) { /* at the start, and when the stamps run out */
        searcher->next_stamp = 1;
        if (!device_fill(device, searcher->visits.buffer, 0,
                         sizeof(Visit) * sizes.node_count * searcher->groups))
            return false;
    }
    const SearchParams params = {limit,
                                 allowance,
                                 sizes,
                                 searcher->target,
                                 spur_count,
                                 batch->zone_count,
                                 searcher->next_stamp};
    searcher->next_stamp += searches;
    const Slab *ends = spur_count > 0 ? &searcher->heads : &searcher->tails;
    const Launch launch = {
        .kernel = "search_paths",
        .groups = MIN(searches, searcher->groups),
        .group_size =
            MIN(spur_count > 0 ? GROUP_SIZE : TREE_GROUP_SIZE, device->limits.max_group_size),
        .local_bytes = COUNTERS * sizeof(u32),
        PARAMS(params),
        BUFFERS(searcher->starts.buffer, searcher->order.buffer, ends->buffer,
                searcher->costs.buffer, searcher->tree.buffer, searcher->batch.buffer,
                searcher->zones, searcher->banned, searcher->visits.buffer, searcher->lists.buffer,
                searcher->offers.buffer, searcher->outcomes.buffer)};
    return device_launch(device, &launch);
}

bool searcher_start(Searcher *searcher, const Graph *graph, u32 target, Tree *tree) {
    Device *device = searcher->device;
    searcher->graph = graph;
    searcher->target = target;
    searcher->host_tree = tree;
    u32 node_count = graph->nodes.count, arc_count = graph->arc_count;
    searcher->launches_left = LAUNCHES_BEFORE_HOST + arc_count / ARCS_COPIED_A_LAUNCH;
    Visit *visits = NULL;
    bool is_started =
        (RESIZE(visits, node_count) || NO_MEMORY(device->failure)) &&
        device_share(device, &searcher->tails, graph->tails, arc_count * sizeof(u32)) &&
        device_share(device, &searcher->heads, graph->heads, arc_count * sizeof(u32)) &&
        device_share(device, &searcher->costs, graph->costs, arc_count * sizeof(Cost)) &&
        reserve_groups(searcher) && build_adjacency(searcher, &searcher->heads) &&
        launch_searches(searcher, &(Batch){0}, NO_LIMIT, UNLIMITED_WORK) &&
        device_read(device, visits, searcher->visits.buffer, node_count * sizeof(Visit)) &&
        build_adjacency(searcher, &searcher->tails) &&
        (tree_build(graph, visits, tree) || NO_MEMORY(device->failure)) &&
        device_share(device, &searcher->tree, tree->nodes, node_count * sizeof(TreeNode));
    free(visits);
    return is_started;
}

void searcher_stop(Searcher *searcher) {
    unisort_wait(searcher->device->context, NULL); /* it may be reading the tree */
    host_search_free(&searcher->host);
}

/* With room to spare, since the arrays of one path after another creep up in length. */
static bool reserve_amply(Device *device, Slab *slab, u64 bytes) {
    return slab->bytes >= bytes || device_reserve(device, slab, 2 * bytes);
}

static bool upload(Device *device, Slab *slab, const void *array, u64 bytes) {
    return reserve_amply(device, slab, bytes) && device_write(device, slab->buffer, array, bytes);
}

/* In one piece, since a transfer takes longer than most searches. */
static bool upload_batch(Searcher *searcher, const Batch *batch) {
    size_t spur_bytes = batch->spur_count * sizeof(Spur);
    size_t zone_bytes = batch->zone_count * sizeof(Zone);
    size_t banned_bytes = batch->banned_count * sizeof(u32);
    size_t bytes = spur_bytes + zone_bytes + banned_bytes;
    u8 *packed = malloc(bytes);
    if (!packed)
        return NO_MEMORY(searcher->device->failure);
    memcpy(packed, batch->spurs, spur_bytes);
    memcpy(packed + spur_bytes, batch->zones, zone_bytes);
    memcpy(packed + spur_bytes + zone_bytes, batch->banned, banned_bytes);
    bool is_sent = upload(searcher->device, &searcher->batch, packed, bytes);
    free(packed);
    searcher->zones = buffer_at(searcher->batch.buffer, spur_bytes);
    searcher->banned = buffer_at(searcher->zones, zone_bytes);
    return is_sent;
}

static bool queue_batch(Searcher *searcher, const Batch *batch, Cost limit, u64 allowance) {
    return upload_batch(searcher, batch) &&
           reserve_amply(searcher->device, &searcher->outcomes,
                         batch->spur_count * sizeof(Outcome)) &&
           launch_searches(searcher, batch, limit, allowance);
}

static bool prepare_host(Searcher *searcher) {
    Device *device = searcher->device;
    HostSearch *host = &searcher->host;
    GraphParams sizes = sizes_of(searcher);
    return (host_search_create(host, searcher->graph, searcher->host_tree, searcher->target) ||
            NO_MEMORY(device->failure)) &&
           device_read(device, host->starts, searcher->starts.buffer,
                       (sizes.node_count + 1) * sizeof(u32)) &&
           device_read(device, host->order, searcher->order.buffer, sizes.arc_count * sizeof(u32));
}

/* Where many paths are wanted, most batches take less time than a launch. Gives the number of
 * spurs that need none. */
static bool search_on_host(Searcher *searcher, const Batch *batch, Cost limit, u64 allowance,
                           Outcome *outcomes, u32 *done) {
    *done = 0;
    if (searcher->launches_left > 0)
        return --searcher->launches_left > 0 || prepare_host(searcher);
    *done = host_search_run(&searcher->host, batch, limit, allowance, outcomes);
    return true;
}

bool searcher_run(Searcher *searcher, const Batch *batch, Cost limit, u64 allowance,
                  Outcome *outcomes) {
    u32 done;
    if (!search_on_host(searcher, batch, limit, allowance, outcomes, &done))
        return false;
    Batch rest = *batch;
    rest.spurs += done;
    rest.spur_count -= done;
    return rest.spur_count == 0 ||
           (queue_batch(searcher, &rest, limit, allowance) &&
            device_read(searcher->device, outcomes + done, searcher->outcomes.buffer,
                        rest.spur_count * sizeof(Outcome)));
}

bool searcher_trace(Searcher *searcher, const Batch *batch, Cost cost, u32 *arcs) {
    Outcome outcome;
    u32 done;
    if (!search_on_host(searcher, batch, cost, UNLIMITED_WORK, &outcome, &done))
        return false;
    if (done > 0) {
        host_search_trace(&searcher->host, batch->spurs->node, arcs);
        return true;
    }
    Device *device = searcher->device;
    const TraceParams params = {batch->spurs->node, searcher->target};
    u64 bytes = (arcs_in(cost) - batch->spurs->position) * sizeof(u32);
    return reserve_amply(device, &searcher->detour, bytes) &&
           queue_batch(searcher, batch, cost, UNLIMITED_WORK) &&
           device_launch(device, &(Launch){"trace_detour", 1, 1, PARAMS(params),
                                           BUFFERS(searcher->visits.buffer, searcher->tails.buffer,
                                                   searcher->detour.buffer)}) &&
           device_read(device, arcs, searcher->detour.buffer, bytes);
}

bool searcher_argsort(Searcher *searcher, const u64 *keys, u32 count, u32 *order) {
    Device *device = searcher->device;
    return upload(device, &searcher->keys, keys, count * sizeof(u64)) &&
           reserve_amply(device, &searcher->ranks, count * sizeof(u32)) &&
           argsort(searcher, UNISORT_ARGSORT, UNISORT_U64, count,
                   (unisort_buffers){.keys_in = searcher->keys.buffer,
                                     .indices = searcher->ranks.buffer}) &&
           device_read(device, order, searcher->ranks.buffer, count * sizeof(u32));
}
