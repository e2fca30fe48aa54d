#include "cmd/engine/why/naming.h"

#include "cmd/engine/cause/global_at.h"
#include "core/base/text.h"

enum { MOST_EXPANSIONS = 48, DEEPEST_NAMING = 120, FARTHEST_AHEAD = 3 };

struct naming naming_in(struct activation *activation, size_t level)
{
    struct naming naming = {activation, level, .frame = *activation->frame};
    const struct pc_info *info = activation->info;
    if (naming.frame.info == info)
        naming.frame.level += level;
    naming.frame.info = info;
    naming.frame.function = &info->levels[level];
    naming.frame.location = &info->levels[level].location;
    naming.frame.kind = level + 1 < info->level_count ? FRAME_INLINE : FRAME_NORMAL;
    return naming;
}

void naming_deinit(struct naming *naming)
{
    array_deinit(&naming->variables);
    map_deinit(&naming->known);
}

static void add_name(struct naming *naming, struct name name, struct names *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (strcmp(out->items[i]->path.text, name.path.text) == 0)
            return;
    if (out->count < MOST_NAMES)
        out->items[out->count++] =
            arena_copy(&naming->activation->trace->arena, &name, sizeof name);
}

static const struct form *source_of(const struct naming *naming, struct atom *atom)
{
    return atom->kind == ATOM_ARGUMENT && atom->activation == naming->activation
               ? NULL
               : atom_source(atom);
}

bool naming_expand(const struct naming *naming, struct form *form)
{
    for (size_t i = 0; i < form->count; i++) {
        const struct form *source = form->terms[i].factor == 1 && form->terms[i].size == 8
                                        ? source_of(naming, form->terms[i].atom)
                                        : NULL;
        if (source)
            return form_substitute(form, i, source);
    }
    return false;
}

static struct selection selection_of(const struct naming *naming, uint64_t offset,
                                     enum wanted wanted, uint8_t size)
{
    struct value_trace *trace = naming->activation->trace;
    return (struct selection){(int64_t)offset,
                              .wanted = wanted,
                              size,
                              naming->activation->info->record.language == DW_LANG_Rust,
                              &trace->arena,
                              &trace->budget};
}

static struct path path_of(const struct naming *naming, const struct scoped_variable *variable)
{
    return (struct path){variable->variable.name,
                         .type = scoped_variable_type(naming->activation, variable)};
}

static const scoped_variable_array *variables_of(struct naming *naming)
{
    if (!naming->variables.items)
        list_scoped_variables(naming->activation, naming->level, &naming->variables);
    return &naming->variables;
}

/* Compilers make up such names, as for the iterators of a range-based loop. */
static bool is_written(const struct scoped_variable *variable)
{
    return *variable->variable.name && strncmp(variable->variable.name, "__", 2) != 0;
}

/* Whether the variable has the form as its value, or as that of one of its parts. */
static bool holds(struct naming *naming, const struct scoped_variable *variable,
                  const struct bindings *bindings, uint32_t before, const struct form *form,
                  struct selection *selection)
{
    struct activation *activation = naming->activation;
    const struct atom *atom = sole_atom(form);
    const struct form stack = form_of_stack(activation, 0);
    for (const struct binding *at = bindings->items; at < bindings->items + bindings->count; at++) {
        struct form held = at->form;
        uint64_t inside = 0;
        if (at->is_address) {
            const struct type *type = type_strip(scoped_variable_type(activation, variable));
            uint64_t size = at->size ?: type->size;
            if (!forms_are_parallel(&held, &stack))
                continue;
            if (atom && atom->kind == ATOM_SLOT && atom->activation == activation &&
                (uint64_t)atom->slot.offset - held.constant < size) {
                inside = (uint64_t)atom->slot.offset - held.constant;
                held.constant += inside;
                size = atom->size;
            }
            if (size > 8 || !form_of_contents(activation, &held, (uint8_t)size, before, &held))
                continue;
            /* A register may have the value that was stored there. */
            const struct form *stored = source_of(naming, held.terms[0].atom);
            if (stored && held.terms[0].atom != atom)
                held = *stored;
        }
        selection->offset = (int64_t)(at->offset + inside);
        if (held.constant == form->constant && forms_are_parallel(&held, form))
            return true;
    }
    return false;
}

/* Where the newest of the form's atoms has just been made. */
static bool find_birth(const struct naming *naming, const struct form *form, uint32_t *out)
{
    const struct atom *atom = form->terms[0].atom;
    *out = atom->definition.instruction + (atom->definition.kind == DEFINED_BY);
    return form->count == 1 && atom->activation == naming->activation &&
           *out < atom->activation->graph.count;
}

/* A variable that has no location counts if it had the value earlier, or if it is about to: the
 * compiler may have moved the instruction ahead of the assignment. */
static bool is_held_by(struct naming *naming, const struct scoped_variable *variable,
                       const struct form *form, uint32_t use, struct selection *selection)
{
    struct activation *activation = naming->activation;
    struct bindings bindings = bindings_of(activation, variable, activation->stop, true);
    if (holds(naming, variable, &bindings, activation->stop, form, selection))
        return true;
    if (bindings.is_located && !bindings.is_as_on_entry)
        return false;
    const struct flow_graph *graph = &activation->graph;
    const uint32_t last = graph->blocks[graph->block_of[activation->stop]].end - 1;
    uint32_t points[3] = {use, MIN(activation->stop + FARTHEST_AHEAD, last)};
    const size_t count = 2 + find_birth(naming, form, &points[2]);
    for (size_t i = 0; i < count; i++) {
        bindings = bindings_of(activation, variable, points[i], true);
        if (holds(naming, variable, &bindings, points[i], form, selection))
            return true;
    }
    return false;
}

static void add_variables(struct naming *naming, const struct form *form, enum wanted wanted,
                          uint32_t use, struct names *out)
{
    if (!form->count || form->terms[0].atom->activation != naming->activation)
        return;
    const size_t first = out->count;
    const struct atom *atom = sole_atom(form);
    array_each (variable, variables_of(naming)) {
        struct selection selection = selection_of(naming, 0, wanted, form->terms[0].size);
        struct name name = {.form = *form, .variable = variable};
        if (!is_written(variable) || !is_held_by(naming, variable, form, use, &selection))
            continue;
        const struct path whole = path_of(naming, variable);
        if (path_into_object(&whole, selection, &name.path))
            add_name(naming, name, out);
    }
    /* Of two that are one value, the one that was declared later is more likely the one in use. */
    if (atom && out->count == first + 2 && !out->items[first + 1]->path.has_steps &&
        out->items[first]->variable->scope == out->items[first + 1]->variable->scope) {
        const struct name *earlier = out->items[first];
        out->items[first] = out->items[first + 1];
        out->items[first + 1] = earlier;
    }
}

static struct names names_used_at(struct naming *naming, const struct form *form,
                                  enum wanted wanted, uint32_t use);

/* All of the address's terms but one, which may be none of them, become subscripts. */
static bool add_subscripts(struct naming *naming, const struct form *address, size_t base,
                           uint32_t use, struct selection *selection)
{
    for (size_t i = 0; i < address->count; i++) {
        const struct term *term = &address->terms[i];
        if (i == base)
            continue;
        if (selection->subscript_count == COUNT_OF(selection->subscripts))
            return false;
        const struct form index = {0, 1, {{term->atom, 1, term->size, term->is_signed}}};
        const struct names names = names_used_at(naming, &index, WANT_INTEGER, use);
        uint64_t value = 0;
        const bool has_value = form_value(&index, &value);
        selection->subscripts[selection->subscript_count++] =
            (struct subscript){term->factor,
                               names.count && !names.items[0]->path.has_run_data &&
                                       names.items[0]->path.kind == PATH_PLAIN
                                   ? names.items[0]->path.text
                                   : NULL,
                               has_value, (int64_t)value};
    }
    return true;
}

static void add_from_pointer(struct naming *naming, const struct form *address, size_t base,
                             struct selection selection, uint32_t use, struct names *out)
{
    const struct form pointer = form_of_atom(address->terms[base].atom);
    const struct names pointers = names_used_at(naming, &pointer, WANT_POINTER, use);
    if (!pointers.count || !add_subscripts(naming, address, base, use, &selection))
        return;
    for (size_t i = 0; i < pointers.count; i++) {
        struct name name = {.pointer = pointers.items[i], .variable = pointers.items[i]->variable};
        if (path_through_pointer(&name.pointer->path, selection, &name.path)) {
            add_name(naming, name, out);
            return;
        }
    }
}

/* The term, if any, that a variable's address shares with this one. */
static bool find_base(const struct form *address, const struct form *start, size_t *out)
{
    for (*out = 0; *out < address->count; ++*out)
        if (start->count == 1 && start->terms[0].factor == 1 && address->terms[*out].factor == 1 &&
            address->terms[*out].atom == start->terms[0].atom)
            return true;
    return !start->count;
}

/* Variables that lie at the address, and pointers that were made by adding to it. */
static void add_from_variables(struct naming *naming, const struct form *address,
                               struct selection model, uint32_t use, struct names *out)
{
    struct activation *activation = naming->activation;
    array_each (variable, variables_of(naming)) {
        const struct bindings bindings =
            is_written(variable) ? bindings_of(activation, variable, activation->stop, true)
                                 : (struct bindings){0};
        for (const struct binding *at = bindings.items; at < bindings.items + bindings.count;
             at++) {
            struct selection selection = model;
            struct name name = {.variable = variable};
            const struct name whole = {path_of(naming, variable), at->form, .variable = variable};
            const uint64_t inside = address->constant - at->form.constant;
            size_t base = 0;
            selection.offset = (int64_t)(inside + at->offset);
            if (at->is_address) {
                if (inside < (at->size ?: INT32_MAX) && find_base(address, &at->form, &base) &&
                    add_subscripts(naming, address, base, use, &selection) &&
                    path_into_object(&whole.path, selection, &name.path))
                    add_name(naming, name, out);
            } else if (!at->size && at->form.count && forms_are_parallel(address, &at->form) &&
                       inside < type_size(type_strip(whole.path.type)->target) &&
                       path_through_pointer(&whole.path, selection, &name.path)) {
                name.pointer = arena_copy(selection.arena, &whole, sizeof whole);
                add_name(naming, name, out);
            }
        }
    }
}

static bool find_global(struct naming *naming, uint64_t address, struct path *out, uint64_t *start)
{
    struct value_trace *trace = naming->activation->trace;
    struct frame_context context = context_of(naming->activation->frame, &trace->arena);
    struct global_variable global;
    if (!find_global_at(&context, &naming->frame, address, &trace->arena, &global))
        return false;
    const struct value value = global.value;
    const char *name = global.name;
    const char *own = strstr(name, "(anonymous namespace)::");
    *out = (struct path){own ? own + strlen("(anonymous namespace)::") : name, .type = value.type};
    *start = value.address;
    return value.in_memory && address - value.address < MAX(type_size(value.type), 1);
}

static void add_global(struct naming *naming, const struct form *address,
                       struct selection selection, uint32_t use, struct names *out)
{
    struct path global;
    struct name name = {0};
    uint64_t start;
    if (address->constant < NULL_REGION || !find_global(naming, address->constant, &global, &start))
        return;
    selection.offset = (int64_t)(address->constant - start);
    if (add_subscripts(naming, address, address->count, use, &selection) &&
        path_into_object(&global, selection, &name.path))
        add_name(naming, name, out);
}

static struct names names_of_place(struct naming *naming, struct form address, enum wanted wanted,
                                   uint8_t size, uint32_t use)
{
    struct names names = {0};
    for (int step = 0; step < MOST_EXPANSIONS; step++) {
        const struct selection selection = selection_of(naming, address.constant, wanted, size);
        for (size_t i = 0; i < address.count && !names.count; i++)
            if (address.terms[i].factor == 1 && address.terms[i].size == 8)
                add_from_pointer(naming, &address, i, selection, use, &names);
        if (!names.count)
            add_from_variables(naming, &address, selection, use, &names);
        if (!names.count)
            add_global(naming, &address, selection, use, &names);
        if (names.count || !naming_expand(naming, &address))
            break;
    }
    return names;
}

struct names names_at(struct naming *naming, const struct form *address, enum wanted wanted,
                      uint8_t size)
{
    return names_of_place(naming, *address, wanted, size, naming->activation->stop);
}

static void add_places(struct naming *naming, struct atom *load, enum wanted wanted, uint32_t use,
                       struct names *out)
{
    const uint32_t instruction = load->definition.instruction;
    uint64_t address;
    if (!load_is_current(load, &address))
        return;
    const struct names places = names_of_place(
        naming, form_of_sum(load->activation, &load->effect->sum, instruction), wanted, load->size,
        load->activation == naming->activation ? instruction : use);
    for (size_t i = 0; i < places.count; i++) {
        struct name name = *places.items[i];
        name.form = form_of_atom(load);
        name.address = address;
        add_name(naming, name, out);
    }
}

/* An accessor's result is named by what it reads, or not at all. */
static bool is_from_accessor(const struct naming *naming, struct atom *result)
{
    struct form form = form_of_atom(result);
    for (int step = 0; step < MOST_EXPANSIONS && naming_expand(naming, &form);)
        step++;
    return form.count > 1 || (form.count && (form.terms[0].atom->kind == ATOM_LOAD ||
                                             form.terms[0].atom->kind == ATOM_ARGUMENT));
}

/* A call counts as the frame's if it is made there or in a function that is inlined there. */
static void add_call(struct naming *naming, struct atom *result, struct names *out)
{
    const struct activation *activation = naming->activation;
    const uint32_t call = result->definition.instruction;
    if (result->activation != activation ||
        !scope_holds(activation, &activation->info->record, naming->frame.function->scopes, call))
        return;
    const char *function = name_of_called(activation, call);
    if (function)
        add_name(naming,
                 (struct name){{arena_format(&activation->trace->arena, "%s(...)", function),
                                &unknown_type, PATH_CALL, .has_steps = true},
                               .form = form_of_atom(result)},
                 out);
}

/* `use` is an instruction of the frame's own that needs the value. */
static struct names names_used_at(struct naming *naming, const struct form *form,
                                  enum wanted wanted, uint32_t use)
{
    struct value_trace *trace = naming->activation->trace;
    struct atom *atom = sole_atom(form);
    struct names names = {0};
    const uint64_t key = (uintptr_t)atom + wanted;
    const struct names *known = atom ? map_get(&naming->known, key).pointer : NULL;
    if (known || trace->budget <= 0 || trace->depth > DEEPEST_NAMING)
        return known ? *known : names;
    if (wanted == WANT_POINTER && atom && form->terms[0].size < 8)
        return names;
    trace->depth++;
    add_variables(naming, form, wanted, use, &names);
    const struct form *source = atom ? source_of(naming, atom) : NULL;
    if (source) {
        if (atom->activation == naming->activation)
            use = atom->definition.instruction;
        const struct names copied = names_used_at(naming, source, wanted, use);
        for (size_t i = 0; i < copied.count; i++)
            add_name(naming, *copied.items[i], &names);
    } else if (atom && atom->kind == ATOM_LOAD) {
        add_places(naming, atom, wanted, use, &names);
    }
    if (atom && atom->kind == ATOM_RESULT && !is_from_accessor(naming, atom))
        add_call(naming, atom, &names);
    trace->depth--;
    if (atom)
        map_put_pointer(&naming->known, key, arena_copy(&trace->arena, &names, sizeof names));
    return names;
}

struct names names_of(struct naming *naming, const struct form *form, enum wanted wanted)
{
    return names_used_at(naming, form, wanted, naming->activation->stop);
}
