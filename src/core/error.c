#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MAX_MESSAGE_CHARS];
static _Thread_local bool is_muted;

void us_mute_messages(bool muted) {
    is_muted = muted;
}

void us_set_message(const char *format, ...) {
    if (is_muted)
        return;
    char text[MAX_MESSAGE_CHARS];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    /* Build logs and device names come from outside, and the message is promised as one line. */
    for (char *at = text; (at = strpbrk(at, "\r\n")) != NULL;)
        *at = ' ';
    memcpy(message, text, strlen(text) + 1);
}

const char *unisort_last_error(void) {
    return message;
}
