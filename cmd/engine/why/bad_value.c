#include "cmd/engine/why/bad_value.h"

#include <signal.h>

#include "cmd/engine/cause/owner.h"
#include "cmd/engine/why/naming.h"
#include "cmd/engine/why/operand.h"
#include "core/base/text.h"

#define AUTO_NAMING CLEANUP(naming_deinit) struct naming

/* Who passed a value on is worth less time than its name. */
enum { LARGEST_FUNCTION = 256 << 10, LARGEST_PASSING_CALLER = 4 << 10 };
enum { BUDGET = 4 << 20, MOST_LEVELS = 24, MOST_EXPANSIONS = 32 };

/* A frame in whose terms a value may be named. */
struct viewpoint {
    struct activation *activation;
    size_t level;
};

static bool step_outwards(struct viewpoint *view)
{
    if (++view->level < view->activation->info->level_count)
        return true;
    *view = (struct viewpoint){.activation = caller_of(view->activation)};
    return view->activation && view->activation->info->level_count;
}

static enum owner owner_at(const struct naming *naming)
{
    if (!naming->frame.location->has_debug_information)
        return OWNER_RUNTIME;
    const struct ownership owned =
        frame_ownership(naming->activation->trace->facts, &naming->frame);
    return owned.evidence == EVIDENCE_STANDARD_LIBRARY ? OWNER_RUNTIME : owned.owner;
}

static struct named_value describe(const struct naming *naming, const struct name *name)
{
    struct value_trace *trace = naming->activation->trace;
    const char *text = name->path.kind == PATH_DATA
                           ? arena_format(&trace->arena, "%s.data()", name->path.text)
                           : name->path.text;
    struct named_value value = {arena_printable_string(&trace->facts->program->arena, text),
                                .address = name->address, path_is_reference(&name->path),
                                naming->frame.level, naming->frame.location};
    form_value(&name->form, &value.value);
    return value;
}

/* Of the names of one value, the one that tells where it came from. */
static const struct name *origin_among(const struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i]->path.has_steps || !names->items[i]->variable)
            return names->items[i];
    return names->items[0];
}

/* Adds those on the way to it, and returns the first of all. */
static const struct name *add_pointers(struct naming *naming, const struct name *name,
                                       struct bad_value *out)
{
    uint64_t value;
    for (int step = 0; step < MOST_EXPANSIONS; step++) {
        const struct names same = names_of(naming, &name->form, WANT_POINTER);
        if (!name->pointer && same.count)
            name = origin_among(&same);
        if (!name->pointer)
            break;
        name = name->pointer;
        if (out->pointer_count < MOST_POINTERS_ON_THE_WAY && form_value(&name->form, &value))
            out->pointers[out->pointer_count++] = describe(naming, name);
    }
    return name;
}

/* The argument that the form is a plain copy of, in the frame or in one inside it. */
static struct atom *argument_behind(const struct form *form)
{
    struct atom *atom = sole_atom(form);
    for (int step = 0; atom && step < MOST_EXPANSIONS; step++) {
        if (atom->kind == ATOM_ARGUMENT && atom->activation->info)
            return atom;
        const struct form *source = atom_source(atom);
        atom = source ? sole_atom(source) : NULL;
    }
    return NULL;
}

/* The parameter that was given the value, and the form that it has for the caller. */
static const struct name *find_parameter(struct naming *naming, const struct form *form,
                                         enum wanted wanted, struct form *passed)
{
    struct activation *activation = naming->activation;
    const struct names names = names_of(naming, form, wanted);
    const struct name *parameter = NULL;
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i]->variable && !names.items[i]->pointer &&
            names.items[i]->variable->variable.kind == VARIABLE_PARAMETER)
            parameter = names.items[i];
    if (!parameter || parameter->path.has_steps)
        return NULL;
    *passed = parameter->form;
    if (naming->frame.kind == FRAME_INLINE) {
        const struct atom *atom = sole_atom(passed);
        const bool is_own =
            !atom || (atom->kind != ATOM_ARGUMENT && atom->kind != ATOM_SLOT &&
                      scope_holds(activation, &activation->info->record,
                                  naming->frame.function->scopes, atom->definition.instruction));
        return is_own ? NULL : parameter;
    }
    struct atom *argument = argument_behind(passed);
    const struct form *source =
        argument && argument->activation == activation ? atom_source(argument) : NULL;
    if (source)
        *passed = *source;
    return source ? parameter : NULL;
}

/* `form` is the bad value itself, or else the first pointer on the way to it. */
static void add_passings(struct naming *first, struct form form, enum wanted wanted,
                         bool is_same_value, struct bad_value *out)
{
    struct viewpoint view = {first->activation, first->level};
    struct arena *arena = &view.activation->trace->facts->program->arena;
    const struct name *parameter = find_parameter(first, &form, wanted, &form);

    while (parameter && out->passing_count < MOST_PASSINGS && step_outwards(&view)) {
        const char *parameter_name = arena_printable_string(arena, parameter->path.text);
        AUTO_NAMING naming = naming_in(view.activation, view.level);
        if (owner_at(&naming) == OWNER_RUNTIME)
            return;
        const struct names names = names_of(&naming, &form, wanted);
        struct passing passing = {naming.frame.level, naming.frame.location, parameter_name,
                                  .value.value = form.constant};
        if (!names.count || names.items[0]->path.kind == PATH_TABLE ||
            (names.items[0]->path.kind == PATH_CALL && !is_same_value)) {
            if (!form.count && !form.constant)
                out->passings[out->passing_count++] = passing;
            return;
        }
        const struct name *origin = origin_among(&names);
        passing.value = describe(&naming, names.items[0]);
        out->passings[out->passing_count++] = passing;
        if (is_same_value && !out->value.address)
            out->value.address = origin->address;
        /* Where the caller found it is still of use, but not who passed the pointers on that way.
         */
        if (add_pointers(&naming, origin, out) != origin || origin->path.has_steps)
            return;
        parameter = find_parameter(&naming, &form, wanted, &form);
    }
}

static bool conclude(struct naming *naming, const struct names *names, enum bad_role role,
                     struct bad_value *out)
{
    const struct name *name = names->items[0], *origin = origin_among(names);
    uint64_t value;
    if (!form_value(&name->form, &value) || (name->path.kind == PATH_TABLE && role == BAD_DIVISOR))
        return false;
    *out =
        (struct bad_value){name->path.kind == PATH_TABLE ? BAD_TABLE : role, describe(naming, name),
                           .level = naming->frame.level, .location = naming->frame.location};
    out->value.address = origin->address;
    if (origin != name)
        out->origin = describe(naming, origin).expression;
    const struct name *root = add_pointers(naming, origin, out);
    naming->activation->trace->largest_function = LARGEST_PASSING_CALLER;
    const bool is_integer = role == BAD_DIVISOR || role == BAD_INDEX;
    add_passings(naming, root->form, is_integer && root == origin ? WANT_INTEGER : WANT_POINTER,
                 root == origin, out);
    return true;
}

static bool name_as(struct naming *naming, const struct form *form, enum bad_role role,
                    struct bad_value *out)
{
    const struct names names = names_of(
        naming, form, role == BAD_DIVISOR || role == BAD_INDEX ? WANT_INTEGER : WANT_POINTER);
    return names.count && conclude(naming, &names, role, out);
}

/* The address has one term beside the array's own address, which is `base` or else a constant. */
static bool name_index(struct naming *naming, const struct form *address, size_t base,
                       struct bad_value *out)
{
    if (address->count != (base < address->count ? 2 : 1))
        return false;
    const struct term *term = &address->terms[base == 0];
    const struct form index = {0, 1, {{term->atom, 1, term->size, term->is_signed}}};
    struct names arrays = names_at(naming, address, WANT_ARRAY, 0);
    if (!arrays.count && base < address->count) {
        const struct form pointer = form_of_atom(address->terms[base].atom);
        arrays = names_of(naming, &pointer, WANT_POINTER);
    }
    uint64_t value, start;
    struct form first = *address;
    /* An index that adds little is not what put the address out of reach. */
    if (!arrays.count || !form_value(&index, &value) ||
        !form_substitute(&first, base == 0, &(struct form){0}) || !form_value(&first, &start) ||
        !is_mapped(naming->activation->trace, start) ||
        is_mapped(naming->activation->trace, start + value * (uint64_t)term->factor) ||
        !name_as(naming, &index, BAD_INDEX, out))
        return false;
    out->value.value = value;
    out->pointer_count = 1;
    out->pointers[0] = describe(naming, arrays.items[0]);
    out->pointers[0].value = start;
    return true;
}

/* A pointer is to blame if it leads nowhere itself, or to where the fault was. */
static bool name_in_address(struct naming *naming, const struct form *address, uint64_t refused,
                            struct bad_value *out)
{
    enum { LARGEST_OBJECT = 1 << 20 };
    const struct value_trace *trace = naming->activation->trace;
    const bool has_array = address->constant + LARGEST_OBJECT > (uint64_t)2 * LARGEST_OBJECT;
    for (size_t i = 0; i < address->count && !has_array; i++) {
        const struct term *term = &address->terms[i];
        const struct form pointer = form_of_atom(term->atom);
        uint64_t value;
        if (term->factor != 1 || term->size != 8 || !form_value(&pointer, &value))
            continue;
        const bool is_bad = !is_mapped(trace, value) || address->count == 1 ||
                            (is_mapped(trace, refused) && refused - value < LARGEST_OBJECT);
        if (is_bad ? name_as(naming, &pointer, BAD_POINTER, out)
                   : name_index(naming, address, i, out))
            return true;
    }
    return has_array && name_index(naming, address, address->count, out);
}

/* Library code rounds an address down in order to read whole vectors. */
static bool undo_alignment(struct form *form)
{
    for (size_t i = 0; i < form->count; i++) {
        const struct atom *atom = form->terms[i].atom;
        if (atom->kind == ATOM_ALIGNED) {
            const struct form whole =
                form_of_sum(atom->activation, &atom->effect->sum, atom->definition.instruction);
            return form_substitute(form, i, &whole);
        }
    }
    return false;
}

static bool name_address(struct naming *naming, const struct refused_operand *operand,
                         struct bad_value *out)
{
    struct form address = operand->form;
    for (int step = 0; step < MOST_EXPANSIONS; step++) {
        if (name_in_address(naming, &address, operand->value, out))
            return true;
        if (!naming_expand(naming, &address) && !undo_alignment(&address))
            break;
    }
    return false;
}

/* A virtual call goes wrong in its second load if the table's pointer leads to some other data. */
static bool name_table(struct naming *naming, struct form target, struct bad_value *out)
{
    while (!(sole_atom(&target) && sole_atom(&target)->kind == ATOM_LOAD))
        if (naming->activation->trace->budget-- <= 0 || !naming_expand(naming, &target))
            return false;
    const struct atom *load = target.terms[0].atom;
    struct form table =
        form_of_sum(load->activation, &load->effect->sum, load->definition.instruction);
    table.constant = 0;
    const struct names names = names_of(naming, &table, WANT_POINTER);
    return names.count && names.items[0]->path.kind == PATH_TABLE &&
           conclude(naming, &names, BAD_TABLE, out);
}

static bool name_operand(struct naming *naming, const struct refused_operand *operand,
                         struct bad_value *out)
{
    switch (operand->kind) {
    case REFUSED_ADDRESS:
        return name_address(naming, operand, out);
    case REFUSED_TARGET:
        return name_as(naming, &operand->form, BAD_CALLEE, out) ||
               name_table(naming, operand->form, out);
    default:
        return name_as(naming, &operand->form, BAD_DIVISOR, out);
    }
}

/* Whether the frame's call was given the value itself, and not an address near it or an object that
 * holds it. */
static bool was_passed(const struct viewpoint *view, const struct refused_operand *operand)
{
    struct form form = operand->form;
    const struct naming naming = {.activation = view->activation};
    for (int step = 0; step < MOST_EXPANSIONS; step++) {
        for (size_t i = 0; i < form.count; i++) {
            struct atom *atom = form.terms[i].atom;
            if (form.terms[i].factor == 1 && atom->kind == ATOM_ARGUMENT &&
                atom->activation->caller == view->activation && atom_source(atom))
                return !atom_source(atom)->constant;
        }
        if (!naming_expand(&naming, &form) && !undo_alignment(&form))
            break;
    }
    return false;
}

/* As the source calls it, rather than by the variant that glibc chose for the processor. */
static const char *callee_name(const struct viewpoint *view, const char *frames_name)
{
    const struct activation *caller = view->activation;
    const char *called = frames_name && !view->level ? name_of_called(caller, caller->stop) : NULL;
    return called ? arena_printable_string(&caller->trace->facts->program->arena, called)
                  : frames_name;
}

/* In the terms of the innermost frame of that owner which has a name for it. */
static bool name_for(enum owner owner, struct activation *failed,
                     const struct refused_operand *operand, struct bad_value *out)
{
    struct viewpoint view = {.activation = failed};
    const char *library_function = NULL;
    for (int step = 0; step < MOST_LEVELS; step++) {
        AUTO_NAMING naming = naming_in(view.activation, view.level);
        const enum owner found = owner_at(&naming);
        if (found == owner && name_operand(&naming, operand, out)) {
            out->callee = view.activation != failed && was_passed(&view, operand)
                              ? callee_name(&view, library_function)
                              : NULL;
            return true;
        }
        library_function = found == OWNER_PROGRAM ? NULL : naming.frame.location->function;
        if (!step_outwards(&view))
            break;
    }
    return false;
}

/* The one argument of a call that lies in the unmapped page of the fault, or just after it. A null
 * argument proves nothing, since many are allowed. */
static bool find_wild_argument(struct activation *caller, uint64_t refused, struct form *out)
{
    enum { BEFORE = 64, REACH = 4 << 10 };
    const struct arch *arch = caller->trace->arch;
    size_t count = 0;
    for (uint8_t i = 0; i < arch->pc; i++) {
        const struct writers writers = {.registers = register_bit(i) | MAKES_A_CALL};
        if (!(argument_registers(arch) & register_bit(i)))
            continue;
        const struct definition made =
            flow_graph_definition(&caller->graph, &writers, caller->stop);
        /* A register that the function did not set may be no argument at all. */
        if (made.kind == DEFINED_BY ? caller->graph.instructions[made.instruction].is_call : count)
            continue;
        const struct form form = form_of_register(caller, i, caller->stop);
        uint64_t value;
        if (form_value(&form, &value) && value >= NULL_REGION && refused + BEFORE - value < REACH &&
            !is_mapped(caller->trace, value) && !(count && sole_atom(&form) == sole_atom(out))) {
            *out = form;
            count++;
        }
    }
    return count == 1;
}

/* Where the way through a library's code is lost, as in printf, a wild value speaks for itself. */
static bool name_wild_argument(struct value_trace *trace, uint64_t refused, struct bad_value *out)
{
    const struct crash_facts *facts = trace->facts;
    const struct frame *innermost = NULL;
    array_each (frame, &facts->crashed.frames) {
        if (!innermost && frame->machine != facts->interrupted)
            continue;
        if (frame->kind != FRAME_TAIL_CALL && (!innermost || innermost->logical != frame->logical))
            innermost = frame;
        if (!innermost || frame->kind == FRAME_TAIL_CALL ||
            frame_ownership(facts, frame).owner != OWNER_PROGRAM)
            continue;
        struct activation *caller =
            frame->machine->was_running ? NULL : activation_of_frame(trace, innermost);
        struct form argument;
        if (!caller || !frame->function || !find_wild_argument(caller, refused, &argument))
            return false;
        AUTO_NAMING naming = naming_in(caller, frame->level - innermost->level);
        if (!name_as(&naming, &argument, BAD_POINTER, out))
            return false;
        out->callee =
            callee_name(&(struct viewpoint){caller, naming.level}, frame[-1].location->function);
        return true;
    }
    return false;
}

bool trace_bad_value(const struct crash_facts *facts, struct bad_value *out)
{
    const int32_t signal = facts->signal.number;
    *out = (struct bad_value){0};
    if (!facts->has_memory || !facts->interrupted || !has_effects(facts->process->arch) ||
        !program_gives(facts->program, GIVES_VALUES) ||
        (facts->signal.has_code && !signal_is_fault(&facts->signal)) ||
        (signal != SIGSEGV && signal != SIGBUS && signal != SIGFPE))
        return false;
    struct value_trace trace = {facts, facts->process->arch, .budget = BUDGET, LARGEST_FUNCTION};
    struct activation *failed = failed_activation(&trace);
    struct refused_operand operand;
    const bool has_operand =
        failed && failed->info->level_count && find_refused_operand(failed, &operand);
    const bool is_named =
        (has_operand && name_for(OWNER_PROGRAM, failed, &operand, out)) ||
        (signal != SIGFPE &&
         name_wild_argument(&trace, has_operand ? operand.value : facts->signal.address, out)) ||
        (has_operand && name_for(OWNER_DEPENDENCY, failed, &operand, out));
    map_deinit(&trace.forms);
    arena_deinit(&trace.arena);
    return is_named && trace.budget > 0;
}
