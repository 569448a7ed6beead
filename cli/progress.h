/* A line on a terminal that says what a long run is doing. One a process. */
#ifndef UNISORT_CLI_PROGRESS_H
#define UNISORT_CLI_PROGRESS_H

/* Shows `activity` on standard error, if that is a terminal, once the run has taken a second. */
void progress_show(const char *activity);

/* A unisort_progress, which adds the share that is done. */
int progress_report(void *unused, double done);

/* Wipes the line, so that other text can follow. */
void progress_hide(void);

#endif
