#include "report.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void report_failure(const Failure *failure) {
    char *subject = failure->subject ? printable_copy(failure->subject) : NULL;
    fprintf(stderr, "%s: %s%s%s\n", program_invocation_short_name, subject ? subject : "",
            subject ? ": " : "", failure->cause);
    free(subject);
}

bool report_flush(Failure *failure) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    failure->subject = "standard output";
    return FAIL(failure, "%s", strerror(errno));
}

static char *utf8_copy(const char *text) {
    char *copy = strdup(text), *rest = copy;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    for (size_t left = copy ? strlen(copy) : 0; left > 0;) {
        char decoded[256], *to = decoded;
        size_t room = sizeof decoded;
        if (iconv(decoder, &rest, &left, &to, &room) == (size_t)-1 && errno != E2BIG) {
            *rest++ = '?';
            left--;
        }
    }
    iconv_close(decoder);
    return copy;
}

char *printable_copy(const char *text) {
    char *copy = utf8_copy(text);
    for (char *letter = copy; letter && *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            *letter = '?';
    }
    return copy;
}

#ifdef HAVE_JSON
bool json_available(Failure *failure) {
    (void)failure;
    return true;
}

json_object *json_text(const char *text) {
    char *copy = utf8_copy(text);
    json_object *string = copy ? json_object_new_string(copy) : NULL;
    free(copy);
    return string;
}

json_object *json_number(double value) {
    if (!isfinite(value))
        return NULL;
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return json_object_new_double_s(value, text);
}

void json_print(json_object *object) {
    puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(object);
}
#else
bool json_available(Failure *failure) {
    return FAIL(failure, "--json needs json-c; install libjson-c-dev and build again");
}
#endif
