#include "core/elf/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

struct sink {
    struct buffer *out;
    size_t start;
    jmp_buf too_long;
};

/* Substitutions let a short name stand for an exponentially long one. */
static void receive(const char *text, size_t size, void *context)
{
    struct sink *sink = context;
    if (sink->out->size - sink->start > MAX_DEMANGLED_SIZE)
        longjmp(sink->too_long, 1);
    buffer_append(sink->out, (struct span){(const uint8_t *)text, size});
}

/* Visits what libiberty's search for a parameter pack would. False once `budget` is spent. */
static bool fits_budget(const struct demangle_component *part, int *budget)
{
    if (!part)
        return true;
    if (--*budget < 0)
        return false;
    switch (part->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return true;
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return fits_budget(part->u.s_unary_num.sub, budget);
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
        return fits_budget(part->u.s_extended_operator.name, budget);
    case DEMANGLE_COMPONENT_CTOR:
        return fits_budget(part->u.s_ctor.name, budget);
    case DEMANGLE_COMPONENT_DTOR:
        return fits_budget(part->u.s_dtor.name, budget);
    default:
        return fits_budget(part->u.s_binary.left, budget) &&
               fits_budget(part->u.s_binary.right, budget);
    }
}

/* That search prints nothing, so `receive` cannot end it. These four codes start one. */
static bool has_endless_pack(const char *name, int options)
{
    if (!strstr(name, "Dp") && !strstr(name, "sp") && !strstr(name, "sZ") && !strstr(name, "sP"))
        return false;
    AUTO_FREE void *storage = NULL;
    int budget = MAX_DEMANGLED_SIZE;
    return !fits_budget(cplus_demangle_v3_components(name, options, &storage), &budget);
}

static bool run_demanglers(const char *name, int options, struct sink *sink)
{
    if (setjmp(sink->too_long))
        return false;
    if (rust_demangle_callback(name, 0, receive, sink))
        return true;
    sink->out->size = sink->start;
    const int cxx_options = options | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
    return !has_endless_pack(name, cxx_options) &&
           cplus_demangle_v3_callback(name, cxx_options, receive, sink);
}

void demangle(const char *name, enum name_style style, struct buffer *out)
{
    /* Without DMGL_PARAMS, DMGL_RET_DROP would take the `void` from `function<void (int)>`. */
    static const int options[] = {[NAME_WITHOUT_PARAMETERS] = DMGL_NO_OPTS,
                                  [NAME_WITH_PARAMETERS] = DMGL_PARAMS | DMGL_RET_DROP,
                                  [NAME_AS_DEFINED] = DMGL_PARAMS | DMGL_RET_DROP | DMGL_VERBOSE,
                                  [NAME_IN_FULL] = DMGL_PARAMS,
                                  [NAME_AS_SYMBOL] = DMGL_PARAMS | DMGL_VERBOSE};
    struct sink sink = {.out = out, .start = out->size};
    if (name[0] == '_' && strlen(name) <= MAX_MANGLED_SIZE &&
        run_demanglers(name, options[style], &sink))
        return;
    out->size = sink.start;
    buffer_string(out, name);
}

/* gdb shows the compiler's copies `f.part.0` and `f.cold` as `f.part` and `f[cold]`. */
static void append_clone_name(const char *name, struct buffer *out)
{
    const char *dot = strrchr(name, '.');
    const bool has_word = dot[1] && !dot[1 + strspn(dot + 1, "abcdefghijklmnopqrstuvwxyz")];
    size_t length = has_word ? (size_t)(dot - name) : strlen(name), digits = 0;
    while (digits < length && strchr("0123456789", name[length - 1 - digits]))
        digits++;
    if (digits && digits < length && name[length - 1 - digits] == '.')
        length -= digits + 1;
    buffer_append(out, (struct span){(const uint8_t *)name, length});
    if (has_word)
        buffer_format(out, "[%s]", dot + 1);
}

void append_symbol_name(const char *name, struct buffer *out)
{
    const size_t length = strcspn(name, "@");
    AUTO_FREE char *bare = string_format("%.*s", (int)length, name);
    if (bare[0] != '_' && strchr(bare, '.') && !strstr(bare, "__") &&
        !bare[strspn(bare, "abcdefghijklmnopqrstuvwxyz0123456789_.")])
        append_clone_name(bare, out);
    else
        demangle(bare, NAME_AS_SYMBOL, out);
    buffer_string(out, name + length);
}
