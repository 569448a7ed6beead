#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux */

typedef struct Temporary {
    char path[PATH_MAX];
    volatile sig_atomic_t exists;
} Temporary;

static Temporary temporaries[MAX_OUTPUTS];

/* ---- Before the work ---- */

static bool fail_with_errno(const Output *output, const char *doing, Failure *failure) {
    failure->subject = output->kind == OUTPUT_STDOUT ? "standard output" : output->name;
    return FAIL(failure, "cannot %s: %s", doing, strerror(errno));
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The path of `name` in the folder of `path`. */
static bool beside(char result[PATH_MAX], const char *path, const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    if (snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static bool follow_links(char target[PATH_MAX], const char *path) {
    if (!beside(target, "", path))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_MAX] = {0};
        char next[PATH_MAX];
        if (readlink(target, link, sizeof link - 1) < 0)
            return true;
        if (!beside(next, target, link))
            return false;
        memcpy(target, next, strlen(next) + 1);
    }
    errno = ELOOP;
    return false;
}

static bool is_same_node(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_file(const char *name, const struct stat *status) {
    struct stat other;
    int found = strcmp(name, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(name, &other);
    return found == 0 && is_same_node(&other, status);
}

static bool is_file(const Output *output) {
    return output->kind == OUTPUT_NEW_FILE || output->kind == OUTPUT_EXISTING_FILE;
}

static bool prepare(Output *output, Failure *failure) {
    const char *name = output->name;
    if (strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0 ||
        strcmp(name, "/dev/fd/1") == 0) {
        output->kind = OUTPUT_STDOUT;
        if (fstat(STDOUT_FILENO, &output->existing) != 0)
            return fail_with_errno(output, "write", failure);
        return !isatty(STDOUT_FILENO) ||
               FAIL(failure, "standard output is a terminal; leave out -o for a preview");
    }

    if (stat(name, &output->existing) == 0) {
        errno = EISDIR;
        if (S_ISDIR(output->existing.st_mode) || access(name, W_OK) != 0)
            return fail_with_errno(output, "write", failure);
        /* Whoever opened /dev/fd/N would never see a file that was renamed into its place. */
        if (!S_ISREG(output->existing.st_mode) || starts_with(name, "/dev/fd/")) {
            output->kind = OUTPUT_STREAM;
            return true;
        }
        output->kind = OUTPUT_EXISTING_FILE;
    } else if (errno != ENOENT) {
        return fail_with_errno(output, "write", failure);
    }

    char folder[PATH_MAX];
    return (follow_links(output->target, name) && beside(folder, output->target, ".") &&
            access(folder, W_OK) == 0 &&
            (output->kind != OUTPUT_NEW_FILE || stat(folder, &output->existing) == 0)) ||
           fail_with_errno(output, "create a file in its folder", failure);
}

static const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A device such as /dev/null may take any number of arrays. */
static bool collide(const Output *a, const Output *b) {
    return is_same_node(&a->existing, &b->existing) && !S_ISCHR(a->existing.st_mode) &&
           (a->kind != OUTPUT_NEW_FILE || strcmp(last_name(a->target), last_name(b->target)) == 0);
}

bool outputs_add(Outputs *outputs, const char *name, const NpyArray *array, const char *input_name,
                 Failure *failure) {
    Output *output = &outputs->at[outputs->count++];
    *output = (Output){.kind = OUTPUT_NEW_FILE, .name = name, .array = array};
    if (!prepare(output, failure))
        return false;
    for (const Output *other = outputs->at; other < output; other++) {
        if (collide(output, other))
            return FAIL(failure, "'%s' and '%s' are one file; each output needs its own",
                        other->name, name);
    }
    outputs->take_stdout |= output->kind == OUTPUT_STDOUT;
    outputs->replace_input |=
        output->kind == OUTPUT_EXISTING_FILE && is_same_file(input_name, &output->existing);
    return true;
}

/* ---- Temporary files ---- */

static void discard_temporaries(void) {
    for (Temporary *temporary = temporaries; temporary < temporaries + MAX_OUTPUTS; temporary++) {
        if (temporary->exists)
            unlink(temporary->path);
        temporary->exists = false;
    }
}

static void discard_and_die(int number) {
    discard_temporaries();
    raise(number);
}

static void on_fatal_signals(void (*handler)(int)) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

/* Those of the file that is replaced, or those of any new file. */
static int set_permissions(const Output *output, int descriptor) {
    if (output->kind == OUTPUT_NEW_FILE) {
        mode_t mask = umask(0);
        umask(mask);
        return fchmod(descriptor, DEFFILEMODE & ~mask);
    }
    const struct stat *old = &output->existing;
    mode_t mode = old->st_mode & ACCESSPERMS;
    /* Only root can keep the owner. The old group's rights must not pass to another group. */
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    return fchmod(descriptor, mode);
}

/* A new file in the output's folder: its descriptor, or -1. */
static int create_beside(const Output *output, char path[PATH_MAX]) {
    return beside(path, output->target, ".unisort-XXXXXX") ? mkstemp(path) : -1;
}

static FILE *open_output(const Output *output, Temporary *temporary) {
    if (!is_file(output))
        return output->kind == OUTPUT_STDOUT ? stdout : fopen(output->name, "wb");
    int descriptor = create_beside(output, temporary->path);
    if (descriptor < 0)
        return NULL;
    temporary->exists = true;
    /* FAT and some network file systems have no permissions to set. */
    (void)set_permissions(output, descriptor);
    return fdopen(descriptor, "wb");
}

static bool write_output(const Outputs *outputs, size_t i, Failure *failure) {
    const Output *output = &outputs->at[i];
    FILE *file = open_output(output, &temporaries[i]);
    if (!file)
        return fail_with_errno(output, "write", failure);
    if (output->array)
        npy_write(file, output->array);
    /* The disk is waited for only if a power cut could otherwise lose the one copy of the data. */
    bool waits = outputs->replace_input && is_file(output);
    bool written = (!ferror(file) && fflush(file) == 0 && (!waits || fsync(fileno(file)) == 0)) ||
                   fail_with_errno(output, "write", failure);
    if (file != stdout && fclose(file) != 0 && written)
        written = fail_with_errno(output, "write", failure);
    return written;
}

/* Files first, since what goes into a pipe cannot be taken back. */
static bool write_all(const Outputs *outputs, Failure *failure) {
    for (size_t turn = 0; turn < 2 * outputs->count; turn++) {
        size_t i = turn % outputs->count;
        if (is_file(&outputs->at[i]) == (turn == i) && !write_output(outputs, i, failure))
            return false;
    }
    return true;
}

/* ---- Renaming ---- */

static bool set_aside(const Output *output, char path[PATH_MAX]) {
    int descriptor = create_beside(output, path);
    if (descriptor < 0)
        return false;
    close(descriptor);
    if (rename(output->target, path) == 0)
        return true;
    int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}

/* Puts the outputs from `first` on in place. A file that can be written may still refuse to be
 * replaced, as a mounted one does. So an old file is only set aside until all later ones are in. */
static bool put_in_place(const Outputs *outputs, size_t first, Failure *failure) {
    if (first == outputs->count)
        return true;
    const Output *output = &outputs->at[first];
    if (!is_file(output))
        return put_in_place(outputs, first + 1, failure);

    char old[PATH_MAX];
    bool keeps_old = output->kind == OUTPUT_EXISTING_FILE && first + 1 < outputs->count;
    if (keeps_old && !set_aside(output, old))
        return fail_with_errno(output, "replace it", failure);
    bool is_in = rename(temporaries[first].path, output->target) == 0 ||
                 fail_with_errno(output, "replace it", failure);
    temporaries[first].exists = !is_in;

    bool all_are_in = is_in && put_in_place(outputs, first + 1, failure);
    if (keeps_old && all_are_in)
        unlink(old);
    else if (keeps_old)
        (void)rename(old, output->target);
    else if (is_in && !all_are_in)
        unlink(output->target);
    return all_are_in;
}

bool outputs_begin(const Outputs *outputs, Failure *failure) {
    signal(SIGXFSZ, SIG_IGN); /* a file size limit becomes an ordinary write error */
    on_fatal_signals(discard_and_die);
    return write_all(outputs, failure);
}

const char *outputs_temporary(size_t i) {
    return temporaries[i].path;
}

bool outputs_end(const Outputs *outputs, bool written, Failure *failure) {
    on_fatal_signals(SIG_IGN); /* it is too late to stop halfway */
    written = written && put_in_place(outputs, 0, failure);
    discard_temporaries();
    return written;
}

bool outputs_write(const Outputs *outputs, Failure *failure) {
    return outputs->count == 0 || outputs_end(outputs, outputs_begin(outputs, failure), failure);
}
