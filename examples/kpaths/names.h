/* Numbers the nodes' names 0, 1, 2, ... in the order in which they appear. */
#ifndef UNISORT_KPATHS_NAMES_H
#define UNISORT_KPATHS_NAMES_H

#include <stdbool.h>

#include "layout.h"

/* Starts out as all zero. "100000.0" and "1e+05" name the node "100000", since data frames and GIS
 * tools write some columns so. */
typedef struct Names {
    char **texts;
    u32 count;
    u32 *slots; /* a hash table of node numbers, at most half full */
    u64 slot_count;
} Names;

/* NONE if there is no such node. */
u32 names_find(const Names *names, const char *text);

/* Finds the node or adds it; NONE if memory has run out. */
u32 names_add(Names *names, const char *text);

/* How many names are integers that a reader of JSON would give back as they are. */
u32 names_count_numbers(const Names *names);

void names_free(Names *names);

#endif
