/* .npy files. What is read must survive being written and read again. */
#include "npy.h"

#include "harness.h"

static Verdict load(const char *path, NpyArray *array) {
    Failure failure = {0};
    if (!npy_load(path, array, &failure))
        return refusal(&failure);
    const NpyHeader *header = &array->header;
    uint64_t digest = header->kind + 256 * (header->swapped + 2 * header->item_size);
    digest = digest_more(digest, header->shape, header->rank * sizeof *header->shape);
    return (Verdict){true,
                     digest_more(digest, array->items, npy_count(header) * header->item_size)};
}

Verdict read_input(Input input) {
    NpyArray array;
    const Verdict verdict = load(input.path, &array);
    if (!verdict.is_read)
        return verdict;
    CHECK(npy_count(&array.header) * array.header.item_size < input.size);

    FILE *file = fopen(input.path, "wb");
    CHECK(file);
    npy_write(file, &array);
    CHECK(fclose(file) == 0);
    npy_free(&array);
    CHECK(load(input.path, &array).digest == verdict.digest);
    npy_free(&array);
    return verdict;
}
