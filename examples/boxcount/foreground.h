/* Which pixels are the shape. */
#ifndef UNISORT_BOXCOUNT_FOREGROUND_H
#define UNISORT_BOXCOUNT_FOREGROUND_H

#include "counter.h"

typedef enum Tone { TONE_UNSTATED, TONE_LIGHT, TONE_DARK } Tone;

/* What the user has said. */
typedef struct Wish {
    bool has_threshold, has_label;
    long double value;
    Tone tone;
} Wish;

enum { MAX_RULE_CHARS = 128 };

typedef struct Foreground {
    Selection selection;
    char rule[MAX_RULE_CHARS];
} Foreground;

/* Asks for an option, by failing, where it would have to guess. */
bool choose_foreground(const Image *image, Wish wish, Foreground *foreground, Failure *failure);

/* Fails if the foreground, which covers `share` of the image, is empty or looks like the ground. */
bool check_foreground(const Image *image, Wish wish, const Foreground *foreground, double share,
                      Failure *failure);

#endif
