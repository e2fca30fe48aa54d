/* A finding: the cause that a recogniser saw, and what that says about the place.
 *
 * Each part of its words is marked with where it came from. A recogniser never asks what may be
 * shown; cause_hide decides that from the marks. */
#pragma once

#include "cmd/engine/cause/facts.h"

#define HIDDEN_TEXT "<string>"

enum { LONGEST_MESSAGE = 2000 };

struct finding {
    struct arena *arena; /* holds its parts */
    struct cause cause;  /* without the signals */
    bool is_provisional;
    /* What is left out, as a library's data was not where it should be; or NULL. */
    const char *withheld;
    bool detail_is_from_code; /* so a stored report, which has no memory, gives the same */

    size_t thread;               /* the number of the thread with the place; 0 for the failed one */
    struct thread_numbers cycle; /* of a deadlock */
    size_t first_frame;          /* the level at which the search for the place starts */
    const struct frame *place;   /* if the recogniser knows it */
    struct check_record record;  /* it proves the place, if a frame lies in that file */
    enum place_gap gap;          /* the summary says it, and makes the signature provisional */
};

/* One that says nothing yet. */
struct finding finding_for(const struct crash_facts *facts, const char *recogniser);

/* Sets the kind, and adds constant words. Always true. */
bool conclude(struct finding *finding, enum cause_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
void add_constant(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds words with a value of the process in them. `stand_in` may be NULL. */
void add_number(struct finding *finding, const char *stand_in, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a message, as one line. False if it is empty. */
bool quote(struct finding *finding, enum part_type type, struct span message, const char *stand_in);
bool quote_constant(struct finding *finding, const char *message);
/* The same for text that the process made, up to a NUL or `size`. Address 0 adds nothing. */
void quote_memory(const struct crash_facts *facts, struct finding *finding, uint64_t address,
                  uint64_t size);
/* As much of a string of the process as a cause quotes; "" if it cannot be read. */
const char *read_message(const struct crash_facts *facts, uint64_t address, uint64_t size);
bool has_message(const struct finding *finding);

void set_detail(struct finding *finding, struct span detail);
/* Makes the names, sorted and each once, the detail that stands for the place. Empties the array.
 */
void set_detail_to_functions(struct finding *finding, string_array *names);
/* Whether it is an assertion only because a rule names its reporter. */
bool is_by_assertion_helper(const struct finding *finding);
bool is_by_deliberate_fault(const struct finding *finding);
