#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux */

static char temporary[PATH_MAX];
static volatile sig_atomic_t temporary_exists;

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

static bool is_same_file(const char *name, const struct stat *status) {
    struct stat other;
    int found = strcmp(name, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(name, &other);
    return found == 0 && other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

bool output_prepare(Output *output, const char *name, const char *input_name, Failure *failure) {
    *output = (Output){.kind = OUTPUT_NEW_FILE, .name = name};
    if (strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0 ||
        strcmp(name, "/dev/fd/1") == 0) {
        output->kind = OUTPUT_STDOUT;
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
        output->replaces_input = is_same_file(input_name, &output->existing);
    } else if (errno != ENOENT) {
        return fail_with_errno(output, "write", failure);
    }

    char folder[PATH_MAX];
    return (follow_links(output->target, name) && beside(folder, output->target, ".") &&
            access(folder, W_OK) == 0) ||
           fail_with_errno(output, "create a file in its folder", failure);
}

static void discard_temporary(void) {
    if (temporary_exists)
        unlink(temporary);
    temporary_exists = false;
}

static void discard_and_die(int number) {
    discard_temporary();
    raise(number);
}

static void discard_on_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction action = {.sa_handler = discard_and_die, .sa_flags = SA_RESETHAND};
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

static FILE *open_temporary(const Output *output) {
    discard_on_signals();
    if (!beside(temporary, output->target, ".unisort-XXXXXX"))
        return NULL;
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return NULL;
    temporary_exists = true;
    /* FAT and some network file systems have no permissions to set. */
    (void)set_permissions(output, descriptor);
    return fdopen(descriptor, "wb");
}

bool output_begin(Output *output, Failure *failure) {
    signal(SIGXFSZ, SIG_IGN); /* a file size limit becomes an ordinary write error */
    if (output->kind == OUTPUT_STDOUT)
        output->file = stdout;
    else if (output->kind == OUTPUT_STREAM)
        output->file = fopen(output->name, "wb");
    else
        output->file = open_temporary(output);
    if (output->file)
        return true;
    fail_with_errno(output, "write", failure);
    discard_temporary();
    return false;
}

bool output_finish(Output *output, Failure *failure) {
    FILE *file = output->file;
    /* The disk is waited for only if a power cut could otherwise lose the one copy of the data. */
    bool written = (!ferror(file) && fflush(file) == 0 &&
                    (!output->replaces_input || fsync(fileno(file)) == 0)) ||
                   fail_with_errno(output, "write", failure);
    if (file != stdout && fclose(file) != 0 && written)
        written = fail_with_errno(output, "write", failure);
    if (written && temporary_exists) {
        written = rename(temporary, output->target) == 0 ||
                  fail_with_errno(output, "replace it", failure);
        temporary_exists = !written;
    }
    discard_temporary();
    return written;
}
