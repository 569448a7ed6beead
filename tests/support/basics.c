#include "support/basics.h"

#include <math.h>
#include <pthread.h>

/* Unoptimised GPU kernels come close to filling the usual 8 MiB stacks of PoCL's threads. */
__attribute__((constructor)) static void enlarge_thread_stacks(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 20);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

void assert_status_at(unisort_status found, unisort_status wanted, const char *words,
                      const char *file, int line) {
    const char *message = found == UNISORT_OK ? "" : unisort_last_error();
    const bool explained = message[0] && !strchr(message, '\n') && strstr(message, words);
    if (found == wanted && (found == UNISORT_OK || explained))
        return;
    print_error("wanted status %d \"%s\", got status %d \"%s\"\n", wanted, words, found, message);
    _fail(file, line);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) {
        print_error("the test itself ran out of memory\n");
        abort();
    }
    return memory;
}

uint64_t roll_bits(Dice *dice) {
    return dist_mix(dice->state += 0x9e3779b97f4a7c15);
}

uint64_t roll_below(Dice *dice, uint64_t limit) {
    return roll_bits(dice) % limit;
}

bool roll_one_in(Dice *dice, uint64_t chances) {
    return roll_below(dice, chances) == 0;
}

uint64_t roll_length(Dice *dice, uint64_t most) {
    return (uint64_t)pow((double)most + 1, dist_unit(roll_bits(dice)));
}

void roll_bytes(Dice *dice, void *to, size_t bytes) {
    Dice local = {roll_bits(dice)};
    for (size_t word = 0; word < bytes / 8; word++)
        store_item(to, 8, word, roll_bits(&local));
    store_item((char *)to + bytes / 8 * 8, bytes % 8, 0, roll_bits(&local));
}

void list_add(List *list, uint64_t number) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 16;
        uint64_t *larger = allocate(list->capacity, sizeof *larger);
        if (list->count)
            memcpy(larger, list->at, list->count * sizeof *larger);
        free(list->at);
        list->at = larger;
    }
    list->at[list->count++] = number;
}
