/* The device's program: the searches, and a kernel that completes their adjacency. */
#include <unisort/dialect.h>

#include "search.h"

/* From the sorted nodes that the arcs leave: the place at which each node's arcs start. The
 * work-item that sees the nodes change writes it, also for the nodes between, which have none. */
KERNEL void find_starts(GraphParams graph, BUFFER(sorted), BUFFER(starts)) {
    start_kernel();
    u32 share = graph.arc_count / group_count() + 1;
    u32 end = min((group_id() + 1) * share, graph.arc_count + 1);
    for (u32 slot = group_id() * share + item_id(); slot < end; slot += group_size()) {
        u32 first = slot > 0 ? POINTER(u32, sorted)[slot - 1] + 1 : 0;
        u32 last = slot < graph.arc_count ? POINTER(u32, sorted)[slot] : graph.node_count;
        for (u32 node = first; node <= last; node++)
            POINTER(u32, starts)[node] = slot;
    }
}
