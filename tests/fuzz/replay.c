/* fuzz_NAME FOLDER: runs a harness on the folder's files, without libFuzzer. Those named bad-* must
 * be refused. The others must be read, and are then cut at every byte and have bits flipped. */
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "harness.h"

enum {
    MAX_FILE_BYTES = 4096,
    MAX_RESIDENT_KIB = 1 << 20, /* the address sanitizer alone takes half of this */
    EXIT_SKIPPED = 77
};

static void read_truncated(const uint8_t *bytes, size_t size, Verdict whole) {
    for (size_t kept = 0; kept < size; kept++) {
        const Verdict part = read_bytes(bytes, kept);
        CHECK(!part.is_read || part.digest == whole.digest);
    }
}

static void read_flipped(uint8_t *bytes, size_t size, Verdict whole, bool has_checksums) {
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        const Verdict flipped = read_bytes(bytes, size);
        CHECK(!has_checksums || !flipped.is_read || flipped.digest == whole.digest);
        bytes[bit / 8] ^= 1 << bit % 8;
    }
}

static void replay(const char *path) {
    fprintf(stderr, "%s\n", path);
    uint8_t bytes[MAX_FILE_BYTES];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK(feof(file));
    fclose(file);

    const char *name = strrchr(path, '/');
    const Verdict whole = read_bytes(bytes, size);
    CHECK(whole.is_read == !strstr(name, "/bad-"));
    if (whole.is_read) {
        read_truncated(bytes, size, whole);
        read_flipped(bytes, size, whole, strstr(name, ".png") || strstr(name, ".gz"));
    }
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < MAX_RESIDENT_KIB);
}

int main(int argc, char **argv) {
    if (!HAS_LIBRARIES) {
        puts("this build lacks a library that the reader needs");
        return EXIT_SKIPPED;
    }
    CHECK(argc == 2);
    FTS *folder = fts_open(argv + 1, FTS_LOGICAL, NULL);
    size_t files = 0;
    for (const FTSENT *entry; (entry = fts_read(folder));) {
        if (entry->fts_info == FTS_F) {
            replay(entry->fts_path);
            files++;
        }
    }
    fts_close(folder);
    CHECK(files > 0);
    return 0;
}
