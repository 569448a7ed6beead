/* Invented devices and problems, for the planner alone. */
#ifndef UNISORT_TESTS_REQUESTS_H
#define UNISORT_TESTS_REQUESTS_H

#include "core/step.h"
#include "support/basics.h"

Capabilities roll_capabilities(Dice *dice);

/* A valid problem of any operation and algorithm, with up to about `most` items. */
unisort_problem roll_problem(Dice *dice, uint64_t most);

#endif
