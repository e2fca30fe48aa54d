/* The instructions of a function on the stack, which a stripped program has too. */
#pragma once

#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/facts.h"
#include "core/arch/code.h"

/* One part of a function, at the addresses of the process. Empty if it cannot be read. */
struct function_code {
    instruction_array instructions;
    const struct instruction *call; /* that returns to the frame's pc, or NULL */
    struct span bytes;
};

#define AUTO_FUNCTION_CODE CLEANUP(function_code_deinit) struct function_code

void function_code_deinit(struct function_code *code);
/* The part that holds an address of the module's file. */
struct function_code function_code_at(const struct crash_facts *facts, const struct module *module,
                                      uint64_t address);
struct function_code function_code_of(const struct crash_facts *facts, const struct frame *frame);

/* Both add the constant addresses that the code loads between the call before and `call`. They
 * return the call before, if control can only have come from there. */
const struct instruction *list_loaded(const struct arch *arch, const struct function_code *code,
                                      const struct instruction *call, u64_array *out);
const struct instruction *add_loaded(struct constants *constants, const struct function_code *code,
                                     const struct instruction *call);
/* For an address of the process. The module must have its file. */
bool is_in_got(const struct module *module, uint64_t address);
/* With -fno-plt, a call by name goes through the GOT. Gives such a call its target. */
struct instruction resolve_call(const struct crash_facts *facts, const struct instruction *call);
/* Whether the code before its call loads that address from the GOT, to call it through a register.
 */
bool loads_from_got(const struct crash_facts *facts, const struct function_code *code,
                    uint64_t address);
/* False unless it calls the start of a symbol, or a stub in the PLT. */
bool append_target_name(const struct crash_facts *facts, const struct instruction *call,
                        struct buffer *out);
unsigned roles_of_target(const struct crash_facts *facts, const struct instruction *call);

/* Where an address lies in the frame's function, which may be an inlined one; NULL if outside it.
 */
const struct source_location *location_in_function(const struct frame *frame, uint64_t address);
/* The address, in the process, of the part that the frame is in; 0 if it is unknown. */
uint64_t function_start_of(const struct crash_facts *facts, const struct frame *frame);
/* Both give an address of the file, in the part where the function is entered; or 0. `call` is the
 * direct call that made the frame. */
uint64_t hot_part_of(const struct pc_info *info);
uint64_t entry_of(const struct frame *frame, const struct instruction *call);

/* Whether the function has taken stack by an address of the process. */
bool has_frame_at(const struct crash_facts *facts, const struct module *module, uint64_t address);
/* Whether the function at an address of the file has no return and no tail call. */
bool has_no_way_back(const struct crash_facts *facts, const struct module *module, uint64_t entry);
