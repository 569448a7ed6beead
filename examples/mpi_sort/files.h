/* A .npy file of which every rank reads or writes its own share, through MPI-IO. */
#ifndef UNISORT_MPI_SORT_FILES_H
#define UNISORT_MPI_SORT_FILES_H

#include <unisort/mpi.h>

#include "output.h"

typedef struct SharedFile {
    char path[PATH_MAX];
    NpyHeader header;
    uint64_t bytes;    /* of the header and all items */
    bool is_only_copy; /* it will replace the input, so writes wait for the disk */
} SharedFile;

/* For one rank, which then tells the others. */
bool file_inspect(const char *path, SharedFile *file, Failure *failure);

/* The same for an output: gives an empty file the header of `like`. */
bool file_start(const char *path, const SharedFile *like, SharedFile *file, Failure *failure);

/* In memory, items are in this machine's byte order. Writing may leave them in the file's. */
bool file_read(const SharedFile *file, unisort_mpi_share share, void *items, Failure *failure);
bool file_write(const SharedFile *file, unisort_mpi_share share, void *items, Failure *failure);

#endif
