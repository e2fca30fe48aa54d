/* The shared library of the sample programs. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Calls `callback` from a function that the library does not export. */
void relay(void (*callback)(int), int value);

/* Starts a thread that must end up in park(), and returns once it sleeps there. */
void start_parked_thread(void *(*body)(void *), void *argument);

void park(void);

/* Returns once the first thread sleeps in park(). */
void wait_until_parked(void);

#ifdef __cplusplus
}
#endif
