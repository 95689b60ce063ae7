#pragma once

/* The cores that this process may run on, or its CPU quota rounded up if that is less. */
int cores_available(void);

/* The most threads that one job may use: the available cores, capped by OMP_NUM_THREADS. */
int cores_for_one_job(void);

/* How many of `wanted` solves may run at once. OpenBLAS's serial build gives wrong products under
 * concurrent callers. */
int cores_safe_for_solves(int wanted);
