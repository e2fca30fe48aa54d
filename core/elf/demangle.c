#include "core/elf/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

struct sink {
    struct buffer *out;
    size_t start;
    jmp_buf too_long;
    void *tree_storage;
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

/* That search prints nothing, so `receive` cannot end it. Dp, sp, sZ and sP start one. */
static bool may_have_pack(const char *name)
{
    for (const char *at = name + 1; (at = strpbrk(at, "pZP")); at++)
        if (at[-1] == 's' || (at[-1] == 'D' && *at == 'p'))
            return true;
    return false;
}

static bool demangle_cxx(const char *name, int options, struct sink *sink)
{
    if (!may_have_pack(name))
        return cplus_demangle_v3_callback(name, options, receive, sink);
    struct demangle_component *tree =
        cplus_demangle_v3_components(name, options, &sink->tree_storage);
    int budget = MAX_DEMANGLED_SIZE;
    if (!fits_budget(tree, &budget))
        return false;
    /* `sr` has an old grammar and a new one, and only the whole demangler tries both. */
    return tree && !strstr(name, "sr") ? cplus_demangle_print_callback(options, tree, receive, sink)
                                       : cplus_demangle_v3_callback(name, options, receive, sink);
}

/* Rust's demangler reads a whole name before it refuses it. Those of its older scheme look like
 * C++'s, and end in E, perhaps before a suffix (libiberty's rust-demangle.c). */
static bool may_be_rust(const char *name)
{
    return name[1] != 'Z' || name[strlen(name) - 1] == 'E' || strchr(name, '.');
}

static bool run_demanglers(const char *name, int options, struct sink *sink)
{
    if (setjmp(sink->too_long))
        return false;
    if (may_be_rust(name) && rust_demangle_callback(name, 0, receive, sink))
        return true;
    sink->out->size = sink->start;
    return demangle_cxx(name, options | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, sink);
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
    const bool is_demangled = name[0] == '_' && strlen(name) <= MAX_MANGLED_SIZE &&
                              run_demanglers(name, options[style], &sink);
    free(sink.tree_storage);
    if (is_demangled)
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

char *symbol_without_version(const char *name)
{
    const size_t length = strcspn(name, "@");
    return memcpy(allocate_zeroed(length + 1, 1), name, length);
}

void append_symbol_name(const char *name, struct buffer *out)
{
    AUTO_FREE char *bare = symbol_without_version(name);
    if (bare[0] != '_' && strchr(bare, '.') && !strstr(bare, "__") &&
        !bare[strspn(bare, "abcdefghijklmnopqrstuvwxyz0123456789_.")])
        append_clone_name(bare, out);
    else
        demangle(bare, NAME_AS_SYMBOL, out);
    buffer_string(out, name + strlen(bare));
}

bool demangle_type(const char *name, struct buffer *out)
{
    static const char opening[] = "typeinfo name for ";
    AUTO_FREE char *symbol = string_format("_ZTS%s", name);
    AUTO_BUFFER text = {0};
    demangle(symbol, NAME_IN_FULL, &text);
    if (!starts_with(buffer_text(&text), opening))
        return false;
    buffer_string(out, buffer_text(&text) + strlen(opening));
    return true;
}
