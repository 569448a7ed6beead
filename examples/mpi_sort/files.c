#include "files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Far below MPI's limit of 2^31 bytes a call, and a whole number of any file system's stripes. */
enum { BLOCK_BYTES = 16 << 20 };

static uint64_t data_bytes(const NpyHeader *header) {
    return npy_count(header) * header->item_size;
}

static bool fail_with_errno(Failure *failure) {
    return FAIL(failure, "%s", strerror(errno));
}

/* ---- Headers ---- */

static bool check_shape(NpyHeader *header, Failure *failure) {
    header->fortran_order = false; /* one row lies the same in both orders */
    if (npy_count(header) <= npy_row_length(header))
        return true;
    char shape[NPY_SHAPE_TEXT_SIZE];
    npy_shape_text(header, shape);
    return FAIL(failure, "the shape %s has several rows; flatten it, or sort them with unisort",
                shape);
}

bool file_inspect(const char *path, SharedFile *file, Failure *failure) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_with_errno(failure);
    if (!S_ISREG(status.st_mode))
        return FAIL(failure, "this is not a regular file, which ranks could read in parts");
    snprintf(file->path, sizeof file->path, "%s", path);
    file->bytes = (uint64_t)status.st_size;

    FILE *stream = fopen(path, "rb");
    if (!stream)
        return fail_with_errno(failure);
    bool is_valid = npy_header_read(stream, &file->header, failure) &&
                    npy_check_size(stream, &file->header, failure) &&
                    check_shape(&file->header, failure);
    fclose(stream);
    return is_valid;
}

bool file_start(const char *path, const SharedFile *like, SharedFile *file, Failure *failure) {
    *file = *like;
    snprintf(file->path, sizeof file->path, "%s", path);
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return fail_with_errno(failure);
    npy_header_write(stream, &file->header);
    file->bytes = (uint64_t)ftello(stream) + data_bytes(&file->header);
    bool is_written = (fflush(stream) == 0 && ftruncate(fileno(stream), (off_t)file->bytes) == 0) ||
                      fail_with_errno(failure);
    return (fclose(stream) == 0 || fail_with_errno(failure)) && is_written;
}

/* ---- Items ---- */

static bool succeeds(int code, const char *doing, Failure *failure) {
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return FAIL(failure, "cannot %s: %s", doing, text);
}

/* Another host may have another file under the same name. */
static bool is_same_size(MPI_File handle, const SharedFile *file, Failure *failure) {
    MPI_Offset bytes = 0;
    return succeeds(MPI_File_get_size(handle, &bytes), "find its size", failure) &&
           ((uint64_t)bytes == file->bytes ||
            FAIL(failure, "the file has changed, or is not the one that rank 0 sees"));
}

static bool move_block(MPI_File handle, bool writes, MPI_Offset at, char *block, int bytes,
                       Failure *failure) {
    const char *doing = writes ? "write" : "read";
    MPI_Status status;
    int code = writes ? MPI_File_write_at(handle, at, block, bytes, MPI_BYTE, &status)
                      : MPI_File_read_at(handle, at, block, bytes, MPI_BYTE, &status);
    if (!succeeds(code, doing, failure))
        return false;
    /* Open MPI reports a full disk only by a short count. */
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    return moved == bytes ||
           FAIL(failure, "cannot %s all of it%s", doing, writes ? "; is the disk full?" : "");
}

static bool move_share(MPI_File handle, bool writes, const SharedFile *file,
                       unisort_mpi_share share, char *items, Failure *failure) {
    size_t item_size = file->header.item_size;
    uint64_t start = file->bytes - data_bytes(&file->header) + share.first * item_size;
    uint64_t bytes = share.count * item_size;
    for (uint64_t done = 0; done < bytes; done += BLOCK_BYTES) {
        char *block = items + done;
        size_t size = bytes - done < BLOCK_BYTES ? bytes - done : BLOCK_BYTES;
        if (file->header.swapped && writes)
            npy_swap_bytes(block, block, item_size, size / item_size);
        uint64_t offset = start + done;
        if (!move_block(handle, writes, (MPI_Offset)offset, block, (int)size, failure))
            return false;
        if (file->header.swapped && !writes)
            npy_swap_bytes(block, block, item_size, size / item_size);
    }
    return true;
}

/* Each rank opens the file alone: a collective open that fails on some ranks need not return on the
 * others, and long contiguous shares gain nothing from collective calls. */
static bool open_and_move(bool writes, const SharedFile *file, unisort_mpi_share share, void *items,
                          Failure *failure) {
    MPI_File handle;
    int mode = writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    if (!succeeds(MPI_File_open(MPI_COMM_SELF, file->path, mode, MPI_INFO_NULL, &handle),
                  "open it on this host", failure))
        return false;
    bool moved =
        is_same_size(handle, file, failure) &&
        move_share(handle, writes, file, share, items, failure) &&
        (!writes || !file->is_only_copy || succeeds(MPI_File_sync(handle), "write", failure));
    int closed = MPI_File_close(&handle);
    return moved && succeeds(closed, "close it", failure);
}

bool file_read(const SharedFile *file, unisort_mpi_share share, void *items, Failure *failure) {
    return open_and_move(false, file, share, items, failure);
}

bool file_write(const SharedFile *file, unisort_mpi_share share, void *items, Failure *failure) {
    return open_and_move(true, file, share, items, failure);
}
