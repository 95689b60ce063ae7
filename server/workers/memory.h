/* How the memory is shared out: the least of the machine's, and the limits of this process and its
 * control group. The shares add up to less than the whole. */
#pragma once

#include <stdbool.h>

/* In bytes. */
typedef struct {
    double jobs;       /* that are running */
    double cache;      /* of arrays that no job is using */
    double one_input;  /* the doubles of an upload that is being read, or a job being received */
    double all_inputs; /* a little more, so that small jobs get in beside the largest input */
} memory_shares;

/* A process that serves the API keeps room for what is sent to it. */
memory_shares memory_shares_of(bool serves_api);
