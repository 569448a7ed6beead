#include "unisort/unisort.h"

const char *unisort_version(void) {
    return UNISORT_VERSION;
}
