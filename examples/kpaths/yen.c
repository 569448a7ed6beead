/* Each path that is found gives one candidate for each of its nodes: the best path that follows it
 * up to that spur and no further. Spurs before its own deviation were searched for an earlier path
 * (Lawler's rule). A candidate keeps only its cost; the few that win are searched again. */
#include "yen.h"

#include <sys/param.h>

#include "arrays.h"

enum {
    GLANCE_ROUNDS = 8, /* enough to find the way round a block */
    WORD_BITS = 32
};

typedef struct Candidate {
    Cost cost;
    u32 path, position; /* of its spur */
    u32 last_arc;
} Candidate;

typedef struct Yen {
    Searcher *searcher;
    const Graph *graph;
    Question question;
    Paths *paths;
    Tree tree;
    Candidate *pool; /* the cheapest last, and no more than there are paths to find */
    u32 pool_count;

    /* Room for a batch, which has at most one spur for each node. */
    Batch batch;
    Outcome *outcomes;
    Candidate *fresh, *spare;
    u32 fresh_count;
    u32 *words, *order;
} Yen;

static bool no_memory(const Yen *yen) {
    return NO_MEMORY(yen->searcher->device->failure);
}

/* ---- Candidates ---- */

/* The searches from positions [first, end) of a path. */
static bool describe_batch(Yen *yen, const Path *path, u32 first, u32 end) {
    Batch *batch = &yen->batch;
    if (!RESIZE(batch->banned, path->banned_count + end - first))
        return no_memory(yen);
    batch->spur_count = batch->stretch_count = batch->banned_count = 0;
    Wide root_cost = 0;
    for (u32 position = 0; position < end; position++) {
        u32 arc = path->arcs[position], node = yen->graph->tails[arc];
        Span span = yen->tree.nodes[node].span;
        u32 before = position > 0 ? path->arcs[position - 1] : NONE;
        if (before == NONE || before != yen->tree.next_arcs[yen->graph->tails[before]])
            batch->stretches[batch->stretch_count++].bottom = span.first;
        batch->stretches[batch->stretch_count - 1].top = span;

        if (position >= first) {
            bool inherits = position == path->deviation;
            u32 count = inherits ? path->banned_count : 1, start = batch->banned_count;
            memcpy(batch->banned + start, inherits ? path->banned : &arc, count * sizeof(u32));
            batch->banned_count += count;
            batch->spurs[batch->spur_count++] =
                (Spur){cost_of(root_cost), node, batch->stretch_count - 1, start, start + count};
        }
        root_cost += wide_of(yen->graph->costs[arc]);
    }
    return true;
}

/* Sorts the fresh candidates by one word of their costs after another, the lowest first. Most
 * words are the same in all. */
static bool rank_fresh(Yen *yen) {
    for (size_t shift = 0; shift < sizeof(Cost) * CHAR_BIT; shift += WORD_BITS) {
        bool is_sorted = true;
        for (u32 i = 0; i < yen->fresh_count; i++) {
            yen->words[i] = (u32)(wide_of(yen->fresh[i].cost) >> shift);
            is_sorted &= i == 0 || yen->words[i - 1] <= yen->words[i];
        }
        if (is_sorted)
            continue;
        if (!searcher_argsort(yen->searcher, yen->words, yen->fresh_count, yen->order))
            return false;
        memcpy(yen->spare, yen->fresh, yen->fresh_count * sizeof(Candidate));
        for (u32 i = 0; i < yen->fresh_count; i++)
            yen->fresh[i] = yen->spare[yen->order[i]];
    }
    return true;
}

/* Runs the batch of the newest path, and ranks what it finds. */
static bool find_fresh(Yen *yen, Cost limit, u32 max_rounds) {
    if (!searcher_run(yen->searcher, &yen->batch, limit, max_rounds, yen->outcomes))
        return false;
    u32 path = yen->paths->count - 1, first = yen->paths->items[path].deviation;
    yen->fresh_count = 0;
    for (u32 i = 0; i < yen->batch.spur_count; i++) {
        Outcome outcome = yen->outcomes[i];
        if (outcome.last_arc != NONE)
            yen->fresh[yen->fresh_count++] =
                (Candidate){outcome.cost, path, first + i, outcome.last_arc};
    }
    return rank_fresh(yen);
}

/* Older candidates win ties. */
static void merge_fresh(Yen *yen, u32 wanted) {
    u32 older = yen->pool_count, total = older + yen->fresh_count;
    for (u32 i = 0, place = total; i < yen->fresh_count;) {
        bool takes_older =
            older > 0 && wide_of(yen->pool[older - 1].cost) <= wide_of(yen->fresh[i].cost);
        yen->pool[--place] = takes_older ? yen->pool[--older] : yen->fresh[i++];
    }
    yen->pool_count = MIN(total, wanted);
    memmove(yen->pool, yen->pool + total - yen->pool_count, yen->pool_count * sizeof(Candidate));
}

/* A spur with no way to the target would search all that it can reach. Once there are as many
 * candidates as paths to find, the costliest stops it; until then, a glance from each spur may. */
static bool add_candidates(Yen *yen) {
    const Path *path = &yen->paths->items[yen->paths->count - 1];
    u32 wanted = yen->question.k - yen->paths->count;
    if (!describe_batch(yen, path, path->deviation, arcs_in(path->cost)))
        return false;
    Cost limit = NO_LIMIT;
    if (yen->pool_count == wanted) {
        limit = yen->pool[0].cost;
    } else if (yen->batch.spur_count >= wanted) {
        if (!find_fresh(yen, NO_LIMIT, GLANCE_ROUNDS))
            return false;
        if (yen->fresh_count >= wanted)
            limit = yen->fresh[wanted - 1].cost;
    }
    if (!find_fresh(yen, limit, NONE))
        return false;
    merge_fresh(yen, wanted);
    return true;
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
    u32 *backwards = yen->words, length = 1;
    backwards[0] = candidate.last_arc;
    if (tails[candidate.last_arc] != spur &&
        !(describe_batch(yen, parent, position, position + 1) &&
          searcher_run(yen->searcher, &yen->batch, candidate.cost, NONE, yen->outcomes) &&
          searcher_trace(yen->searcher, spur, backwards, arcs_in(candidate.cost) - position)))
        return false;
    while (tails[backwards[length - 1]] != spur)
        length++;
    while (length > 0)
        *arcs++ = backwards[--length];
    follow_tree(yen, yen->graph->heads[candidate.last_arc], arcs);
    return true;
}

static bool take_best_candidate(Yen *yen) {
    Candidate best = yen->pool[--yen->pool_count];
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
        if (yen->pool_count == 0)
            break;
        if (!take_best_candidate(yen))
            return false;
    }
    return true;
}

bool yen_solve(Searcher *searcher, const Graph *graph, Question question, Paths *paths) {
    Yen yen = {.searcher = searcher, .graph = graph, .question = question, .paths = paths};
    size_t room = graph->nodes.count;
    bool has_room = RESIZE(paths->items, question.k) && RESIZE(yen.pool, question.k + room) &&
                    RESIZE(yen.batch.spurs, room) && RESIZE(yen.batch.stretches, room) &&
                    RESIZE(yen.outcomes, room) && RESIZE(yen.fresh, room) &&
                    RESIZE(yen.spare, room) && RESIZE(yen.words, room) && RESIZE(yen.order, room);
    bool is_solved = has_room ? find_paths(&yen) : no_memory(&yen);

    unisort_wait(searcher->device->context, NULL); /* it may be reading the tree */
    tree_free(&yen.tree);
    void *arrays[] = {yen.pool,         yen.batch.spurs, yen.batch.stretches,
                      yen.batch.banned, yen.outcomes,    yen.fresh,
                      yen.spare,        yen.words,       yen.order};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    return is_solved;
}

void paths_free(Paths *paths) {
    for (u32 i = 0; i < paths->count; i++) {
        free(paths->items[i].arcs);
        free(paths->items[i].banned);
    }
    free(paths->items);
    *paths = (Paths){0};
}
