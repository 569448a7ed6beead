#include "host_search.h"

#include <sys/param.h>

#include "arrays.h"

/* The words of the dialect that search.h uses, for one group of one work-item. */
typedef void *Address;
#define IS_CPU 1
#define KERNEL static
#define INLINE static inline
#define GLOBAL
#define LOCAL
#define BUFFER(name) Address name
#define POINTER(type, name) ((type *)(name))
#define LOCAL_MEMORY_PARAMETER , Address local_memory
#define start_kernel()
#define group_id() 0u
#define group_count() 1u
#define item_id() 0u
#define group_size() 1u
#define group_barrier_global()
#define multiply_high(a, b) ((u32)((u64)(a) * (b) >> 32))
#define min MIN
#define max MAX
#define local_add(word, value) atomic_xchg(word, *(word) + (value))

static inline u32 atomic_xchg(u32 *word, u32 value) {
    u32 old = *word;
    *word = value;
    return old;
}

#include "search.h"

/* One thread sees about so many arcs in the time of a launch and its two transfers. */
enum { ARCS_A_LAUNCH = 4096 };

bool host_search_create(HostSearch *host, const Graph *graph, const Tree *tree, u32 target) {
    size_t nodes = graph->nodes.count;
    *host = (HostSearch){graph, tree, target, .visits = calloc(nodes, sizeof(Visit))};
    return host->visits && RESIZE(host->starts, nodes + 1) &&
           RESIZE(host->order, graph->arc_count) && RESIZE(host->lists, 2 * nodes);
}

void host_search_free(HostSearch *host) {
    free(host->starts);
    free(host->order);
    free(host->visits);
    free(host->lists);
    *host = (HostSearch){0};
}

static u32 next_stamp(HostSearch *host) {
    if (host->stamp == NONE) {
        memset(host->visits, 0, host->graph->nodes.count * sizeof(Visit));
        host->stamp = 0;
    }
    return ++host->stamp;
}

u32 host_search_run(HostSearch *host, const Batch *batch, Cost limit, u64 allowance,
                    Outcome *outcomes) {
    const Graph *graph = host->graph;
    SearchParams params = {limit,
                           MIN(allowance, ARCS_A_LAUNCH),
                           {graph->nodes.count, graph->arc_count},
                           host->target,
                           .spur_count = 1,
                           batch->zone_count};
    u32 done = 0, counters[COUNTERS];
    for (u64 work = 0; done < batch->spur_count && work < ARCS_A_LAUNCH; done++) {
        params.first_stamp = next_stamp(host);
        search_paths(params, host->starts, host->order, graph->heads, graph->costs,
                     host->tree->nodes, &batch->spurs[done], batch->zones, batch->banned,
                     host->visits, host->lists, NULL, &outcomes[done], counters);
        if (outcomes[done].gave_up && allowance > params.allowance)
            break;
        work += counters[WORK_COUNTER];
    }
    return done;
}

void host_search_trace(const HostSearch *host, u32 spur, u32 *arcs) {
    trace_detour((TraceParams){spur, host->target}, host->visits, host->graph->tails, arcs);
}
