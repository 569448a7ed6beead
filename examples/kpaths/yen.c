/* Each path that is found gives one candidate for each of its nodes: the best path that follows it
 * up to that spur and no further. Spurs before its own deviation were searched for an earlier path
 * (Lawler's rule). A candidate keeps only its cost; the few that win are searched again.
 *
 * Most searches end within a small allowance. The rest give up with a lower bound on their cost,
 * and get a larger allowance only once no candidate is cheaper than that. */
#include "yen.h"

#include <sys/param.h>

#include "arrays.h"
#include "dead_ends.h"
#include "pool.h"

enum {
    FIRST_ALLOWANCE = 512, /* arcs; enough to find the way round a few blocks */
    ALLOWANCE_GROWTH = 8,  /* a search that starts again repeats little more than it needs */
};

typedef struct Yen {
    Searcher *searcher;
    const Graph *graph;
    Question question;
    Paths *paths;
    Tree tree;
    Pool pool;
    Pool postponed; /* paths with unsearched spurs, at the least of their lower bounds */
    DeadEnds dead_ends;
    Batch batch;
    Outcome *outcomes; /* this and the next have room for every node */
    u32 *backwards;
} Yen;

static bool no_memory(const Yen *yen) {
    return NO_MEMORY(yen->searcher->device->failure);
}

/* ---- Candidates ---- */

static bool describe_batch(Yen *yen, const Path *path, const u32 *positions, u32 count) {
    return batch_describe(&yen->batch, yen->graph, &yen->tree, path, positions, count) ||
           no_memory(yen);
}

/* Runs the batch of a path, and postpones the spurs whose searches give up. */
static bool run_batch(Yen *yen, u32 index) {
    Path *path = &yen->paths->items[index];
    const Batch *batch = &yen->batch;
    if (batch->spur_count > 0 && !searcher_run(yen->searcher, batch, pool_limit(&yen->pool, index),
                                               path->allowance, yen->outcomes))
        return false;
    Wide bound = wide_of(NO_LIMIT);
    path->unsearched_count = 0;
    for (u32 i = 0; i < batch->spur_count; i++) {
        Outcome outcome = yen->outcomes[i];
        u32 position = batch->spurs[i].position;
        if (outcome.gave_up) {
            path->unsearched[path->unsearched_count++] = position;
            bound = MIN(bound, wide_of(outcome.cost));
        } else if (outcome.last_arc != NONE) {
            pool_add(&yen->pool, (Candidate){outcome.cost, index, position, outcome.last_arc});
        }
    }
    if (path->unsearched_count > 0)
        pool_add(&yen->postponed, (Candidate){.cost = cost_of(bound), .path = index});
    return (RESIZE(path->unsearched, path->unsearched_count) || no_memory(yen)) &&
           pool_trim(&yen->pool, yen->searcher, yen->question.k - yen->paths->count);
}

static bool search_newest(Yen *yen) {
    u32 index = yen->paths->count - 1;
    Path *path = &yen->paths->items[index];
    if (wide_of(pool_limit(&yen->pool, index)) < wide_of(path->cost))
        return true; /* enough candidates tie with it */
    u32 count = arcs_in(path->cost) - path->deviation;
    if (!RESIZE(path->unsearched, count))
        return no_memory(yen);
    for (u32 i = 0; i < count; i++)
        path->unsearched[i] = path->deviation + i;
    path->allowance = FIRST_ALLOWANCE;
    return describe_batch(yen, path, path->unsearched, count) && run_batch(yen, index);
}

/* The spurs may have no way to the target. Finding that out gets as much work as they have had. */
static bool search_postponed(Yen *yen) {
    u32 index = pool_take(&yen->postponed).path;
    Path *path = &yen->paths->items[index];
    if (!describe_batch(yen, path, path->unsearched, path->unsearched_count))
        return false;
    u64 spent = path->allowance * path->unsearched_count;
    path->allowance *= ALLOWANCE_GROWTH;
    if (!dead_ends_drop(&yen->dead_ends, path->arcs, arcs_in(path->cost), spent, &yen->batch))
        return no_memory(yen);
    return run_batch(yen, index);
}

/* Until no unsearched spur can give a better candidate than the best. */
static bool add_candidates(Yen *yen) {
    bool is_added = search_newest(yen);
    while (is_added && yen->postponed.count > 0 && !pool_leads(&yen->pool, &yen->postponed))
        is_added = search_postponed(yen);
    return is_added;
}

/* ---- Paths ---- */

static Path *add_path(Yen *yen, Cost cost, u32 deviation) {
    Path *path = &yen->paths->items[yen->paths->count++];
    *path = (Path){.cost = cost, .deviation = deviation};
    return RESIZE(path->arcs, arcs_in(cost)) ? path : NULL;
}

static void follow_tree(const Yen *yen, u32 node, u32 *arcs) {
    for (; node != yen->question.target; node = yen->graph->heads[*arcs++])
        *arcs = yen->tree.next_arcs[node];
}

static bool ban(Path *path, u32 arc) {
    if (!RESIZE(path->banned, path->banned_count + 1))
        return false;
    u32 place = path->banned_count++;
    for (; place > 0 && path->banned[place - 1] > arc; place--)
        path->banned[place] = path->banned[place - 1];
    path->banned[place] = arc;
    return true;
}

/* Writes the candidate's arcs from its spur on. */
static bool write_detour(Yen *yen, const Path *parent, Candidate candidate, u32 *arcs) {
    const u32 *tails = yen->graph->tails;
    u32 position = candidate.position, spur = tails[parent->arcs[position]];
    u32 *backwards = yen->backwards, length = 1;
    backwards[0] = candidate.last_arc;
    if (tails[candidate.last_arc] != spur &&
        !(describe_batch(yen, parent, &position, 1) &&
          searcher_trace(yen->searcher, &yen->batch, candidate.cost, backwards)))
        return false;
    while (tails[backwards[length - 1]] != spur)
        length++;
    while (length > 0)
        *arcs++ = backwards[--length];
    follow_tree(yen, yen->graph->heads[candidate.last_arc], arcs);
    return true;
}

static bool take_best_candidate(Yen *yen) {
    Candidate best = pool_take(&yen->pool);
    Path *parent = &yen->paths->items[best.path], *path = add_path(yen, best.cost, best.position);
    if (!path)
        return no_memory(yen);
    memcpy(path->arcs, parent->arcs, best.position * sizeof(u32));
    if (!write_detour(yen, parent, best, path->arcs + best.position))
        return false;

    if (best.position == parent->deviation) { /* no other candidate needs the list */
        path->banned = parent->banned;
        path->banned_count = parent->banned_count;
        parent->banned = NULL;
        parent->banned_count = 0;
    } else if (!ban(path, parent->arcs[best.position])) {
        return no_memory(yen);
    }
    return ban(path, path->arcs[best.position]) || no_memory(yen);
}

static bool find_paths(Yen *yen) {
    u32 source = yen->question.source;
    if (source == yen->question.target)
        return add_path(yen, (Cost){0}, 0) || no_memory(yen);
    if (!searcher_start(yen->searcher, yen->graph, yen->question.target, &yen->tree))
        return false;
    if (yen->tree.next_arcs[source] == NONE)
        return true;
    Path *shortest = add_path(yen, yen->tree.nodes[source].to_target, 0);
    if (!shortest || !ban(shortest, yen->tree.next_arcs[source]))
        return no_memory(yen);
    follow_tree(yen, source, shortest->arcs);

    while (yen->paths->count < yen->question.k) {
        if (!add_candidates(yen))
            return false;
        if (yen->pool.count == 0)
            break;
        if (!take_best_candidate(yen))
            return false;
    }
    return true;
}

bool yen_solve(Searcher *searcher, const Graph *graph, Question question, Paths *paths) {
    Yen yen = {searcher, graph, question, paths, .dead_ends.graph = graph};
    u32 room = graph->nodes.count;
    bool has_room = RESIZE(paths->items, question.k) && pool_create(&yen.pool, question.k, room) &&
                    pool_create(&yen.postponed, question.k, 0) && RESIZE(yen.outcomes, room) &&
                    RESIZE(yen.backwards, room);
    bool is_solved = has_room ? find_paths(&yen) : no_memory(&yen);

    searcher_stop(searcher);
    tree_free(&yen.tree);
    pool_free(&yen.pool);
    pool_free(&yen.postponed);
    dead_ends_free(&yen.dead_ends);
    batch_free(&yen.batch);
    free(yen.outcomes);
    free(yen.backwards);
    return is_solved;
}

void paths_free(Paths *paths) {
    for (u32 i = 0; i < paths->count; i++) {
        free(paths->items[i].arcs);
        free(paths->items[i].banned);
        free(paths->items[i].unsearched);
    }
    free(paths->items);
    *paths = (Paths){0};
}
