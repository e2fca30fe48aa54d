/* An answer is unsound if it rests on a cache that has proved damaged, or on memory that a stream
 * put off reading. The engine then forgets it and asks again, in this one loop. */
#pragma once

#include "cmd/engine/program/program.h"

/* Runs the statement that follows until what it found is sound, or the work is cancelled. It must
 * start by dropping what an earlier round made, have no other effect, and not be left by a jump.
 * Inside another such loop for the same program, it runs once. */
#define until_sound(program)                                                                       \
    for (bool asks_again = (program_start_asking(program), true); asks_again;                      \
         asks_again = program_must_ask_again(program))

void program_start_asking(struct program *program);
bool program_must_ask_again(struct program *program);

/* Whether what has just been found may be remembered beyond the program's other answers. */
bool program_is_sound(const struct program *program);
