/* Numbers the nodes' names 0, 1, 2, ... in the order in which they appear. */
#ifndef UNISORT_KPATHS_NAMES_H
#define UNISORT_KPATHS_NAMES_H

#include <stdbool.h>

#include "layout.h"

/* Starts out as all zero. "7.0" and "7.000" name the node "7": data frames and GIS tools write some
 * columns so. */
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

/* Whether every name is an integer that a reader of JSON would give back as it is. */
bool names_are_numbers(const Names *names);

void names_free(Names *names);

#endif
