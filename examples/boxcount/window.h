/* The automatic fit's marks, and which of them it takes. */
#ifndef UNISORT_BOXCOUNT_WINDOW_H
#define UNISORT_BOXCOUNT_WINDOW_H

#include "counts.h"
#include "line.h"

typedef enum Choice {
    CHOICE_GIVEN,
    CHOICE_STRAIGHT,
    CHOICE_UNSATURATED,
    CHOICE_SATURATED,
    CHOICE_FILLED
} Choice;

/* Gives a mark for each scale, and a range of two or more within `limits`. */
Range choose_window(const Counts *counts, Range limits, Mark *marks, Choice *choice);

#endif
