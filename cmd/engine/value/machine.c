#include "cmd/engine/value/machine.h"
#include "cmd/engine/context.h"

enum { MAX_FIELDS = 9, SIGINFO_SIZE = 128 };

struct field {
    const char *name;
    const struct type *type;
};

static const struct type *integer(struct program *program, const char *name, uint64_t size)
{
    return type_make(program, (struct type){TYPE_INTEGER, name[0] == 'u' ? 0 : TYPE_IS_SIGNED, size,
                                            .name = name});
}

static const struct type *real(struct program *program, const char *name, uint64_t size)
{
    return type_make(program, (struct type){TYPE_FLOAT, name[0] == 'b' ? TYPE_IS_BRAIN_FLOAT : 0,
                                            size, .name = name});
}

static const struct type *alias(struct program *program, const char *name, const struct type *type)
{
    return type_make(program, (struct type){TYPE_TYPEDEF, .name = name, .target = type});
}

static const struct type *vector(struct program *program, const struct type *element, uint64_t size)
{
    return type_make(program, (struct type){TYPE_ARRAY, TYPE_IS_VECTOR,
                                            .number = size / element->size, .target = element});
}

/* The fields end in one without a name. Each is aligned to its size, or to a word. */
static const struct type *compose(struct program *program, enum type_kind kind, const char *name,
                                  const struct field *fields)
{
    struct member members[MAX_FIELDS];
    uint64_t size = 0;
    size_t count = 0;
    for (; fields[count].name; count++) {
        const uint64_t own = type_size(fields[count].type);
        const uint64_t alignment = MIN(own, program->process.arch->word_size);
        const uint64_t at = kind == TYPE_UNION ? 0 : (size + alignment - 1) & -alignment;
        members[count] = (struct member){MEMBER_FIELD, .name = fields[count].name,
                                         .type = fields[count].type, .number = (int64_t)(8 * at)};
        size = MAX(size, at + own);
    }
    return type_make_with(program, (struct type){kind, .size = size, .name = name},
                          (struct members){members, count});
}

#define STRUCT(name, ...)                                                                          \
    compose(program, TYPE_STRUCTURE, name, (const struct field[]){__VA_ARGS__, {0}})
#define UNION(name, ...)                                                                           \
    compose(program, TYPE_UNION, name, (const struct field[]){__VA_ARGS__, {0}})

/* siginfo_t, in asm-generic/siginfo.h */
static const struct type *siginfo_type(struct program *program)
{
    const uint8_t word = program->process.arch->word_size;
    const struct type *number = integer(program, "int", 4), *wide = integer(program, "long", word);
    const struct type *natural = integer(program, "unsigned int", 4);
    const struct type *pointer = type_pointer_to(
        program, type_make(program, (struct type){TYPE_VOID, .size = 1, .name = "void"}));
    const struct type *clock = alias(program, "__clock_t", wide);
    const struct field pid = {"si_pid", alias(program, "__pid_t", number)},
                       uid = {"si_uid", alias(program, "__uid_t", natural)},
                       payload = {"si_sigval",
                                  UNION("sigval_t", {"sival_int", number}, {"sival_ptr", pointer})};
    const struct type *fault =
        program->process.arch->has_bounds_in_siginfo
            ? STRUCT(NULL, {"si_addr", pointer}, {"_addr_lsb", integer(program, "short", 2)},
                     {"_addr_bnd", STRUCT(NULL, {"_lower", pointer}, {"_upper", pointer})})
            : STRUCT(NULL, {"si_addr", pointer});
    const struct type *details = UNION(
        NULL, {"_pad", vector(program, number, SIGINFO_SIZE - 8 - (uint64_t)word)},
        {"_kill", STRUCT(NULL, pid, uid)},
        {"_timer", STRUCT(NULL, {"si_tid", number}, {"si_overrun", number}, payload)},
        {"_rt", STRUCT(NULL, pid, uid, payload)},
        {"_sigchld",
         STRUCT(NULL, pid, uid, {"si_status", number}, {"si_utime", clock}, {"si_stime", clock})},
        {"_sigfault", fault}, {"_sigpoll", STRUCT(NULL, {"si_band", wide}, {"si_fd", number})},
        {"_sigsys",
         STRUCT(NULL, {"_call_addr", pointer}, {"_syscall", number}, {"_arch", natural})});
    return STRUCT("siginfo", {"si_signo", number}, {"si_errno", number}, {"si_code", number},
                  {"_sifields", details});
}

static const struct type *xmm_type(struct program *program)
{
#define LANES(name, element) alias(program, name, vector(program, element, 16))
    return UNION("vec128", {"v8_bfloat16", LANES("v8bf16", real(program, "bfloat16", 2))},
                 {"v8_half", LANES("v8h", real(program, "half", 2))},
                 {"v4_float", LANES("v4f", real(program, "float", 4))},
                 {"v2_double", LANES("v2d", real(program, "double", 8))},
                 {"v16_int8", LANES("v16i8", integer(program, "int8_t", 1))},
                 {"v8_int16", LANES("v8i16", integer(program, "int16_t", 2))},
                 {"v4_int32", LANES("v4i32", integer(program, "int32_t", 4))},
                 {"v2_int64", LANES("v2i64", integer(program, "int64_t", 8))},
                 {"uint128", integer(program, "uint128_t", 16)});
#undef LANES
}

static const struct type *ymm_type(struct program *program)
{
#define LANES(element) vector(program, element, 32)
    return UNION("builtin_type_vec256i", {"v16_bfloat16", LANES(real(program, "bfloat16", 2))},
                 {"v16_half", LANES(real(program, "half", 2))},
                 {"v8_float", LANES(real(program, "float", 4))},
                 {"v4_double", LANES(real(program, "double", 8))},
                 {"v32_int8", LANES(integer(program, "int8_t", 1))},
                 {"v16_int16", LANES(integer(program, "int16_t", 2))},
                 {"v8_int32", LANES(integer(program, "int32_t", 4))},
                 {"v4_int64", LANES(integer(program, "int64_t", 8))},
                 {"v2_int128", LANES(integer(program, "int128_t", 16))});
#undef LANES
}

static const struct type *neon_type(struct program *program)
{
#define REALS(field, name, size)                                                                   \
    {                                                                                              \
        field, vector(program, real(program, name, size), 16)                                      \
    }
#define INTEGERS(bits)                                                                             \
    {"u", vector(program, integer(program, "uint" #bits "_t", (bits) / 8), 16)},                   \
    {                                                                                              \
        "s", vector(program, integer(program, "int" #bits "_t", (bits) / 8), 16)                   \
    }
    return UNION(
        "aarch64v", {"d", UNION("vnd", REALS("f", "double", 8), INTEGERS(64))},
        {"s", UNION("vns", REALS("f", "float", 4), INTEGERS(32))},
        {"h", UNION("vnh", REALS("bf", "bfloat16", 2), REALS("f", "half", 2), INTEGERS(16))},
        {"b", UNION("vnb", INTEGERS(8))}, {"q", UNION("vnq", INTEGERS(128))});
#undef REALS
#undef INTEGERS
}

static const struct type *x87_type(struct program *program)
{
    return real(program, "i387_ext", 12);
}

static const struct type *single_type(struct program *program)
{
    return real(program, "float", 4);
}

static const struct type *double_type(struct program *program)
{
    return real(program, "double", 8);
}

static const struct type *control_type(struct program *program)
{
    return integer(program, "int", 4);
}

static const struct type *made_once(struct program *program,
                                    const struct type *(*make)(struct program *))
{
    const uint64_t key = hash_mix(program->process.arch->machine, (uintptr_t)make);
    const struct type *type = map_get(&program->types, key).pointer ?: make(program);
    map_put_pointer(&program->types, key, (void *)type);
    return type;
}

struct value value_of_siginfo(struct frame_context *context)
{
    const struct span bytes = context->stack ? context->stack->thread->siginfo : (struct span){0};
    if (bytes.size < SIGINFO_SIZE)
        return value_error(context, "Unable to read siginfo");
    return value_of_bytes(made_once(context->program, siginfo_type),
                          span_slice(bytes, 0, SIGINFO_SIZE));
}

/* Only the innermost call has these; further out, the value is absent. */
static struct value value_of_float_register(struct frame_context *context,
                                            const struct float_register *saved)
{
    static const struct type *(*const makers[])(struct program *) = {
        [FLOAT_STACK] = x87_type,
        [FLOAT_CONTROL] = control_type,
        [FLOAT_VECTOR_CONTROL] = control_type,
        [FLOAT_XMM] = xmm_type,
        [FLOAT_NEON] = neon_type,
        [FLOAT_SINGLE] = single_type,
        [FLOAT_DOUBLE] = double_type,
    };
    const struct type *type = made_once(context->program, makers[saved->kind]);
    if (saved->flag_names)
        type =
            type_make(context->program, (struct type){TYPE_INTEGER, .size = 4, .name = "i386_mxcsr",
                                                      .flag_names = saved->flag_names});
    const struct saved_context *start = context->stack ? context->stack->context : NULL;
    if (context->logical || (start && !start->is_assigned))
        return (struct value){type, .is_unsaved = true};
    return value_of_number(context, type,
                           saved->bytes.size ? value_bits(&(struct value){.bytes = saved->bytes})
                                             : saved->number);
}

/* x86's ymm, and zmm, of which the rest is never read. */
static bool find_wide_register(struct frame_context *context, const char *name, struct value *out)
{
    const struct thread *thread = context->stack->thread;
    if (!context->program->process.arch->extended_state_note ||
        (!starts_with(name, "ymm") && !starts_with(name, "zmm")) || !name[3] ||
        name[3 + strspn(name + 3, "0123456789")])
        return false;
    const uint64_t offset = 16 * MIN(strtoull(name + 3, NULL, 10), UINT8_MAX);
    const struct type *type = made_once(context->program, ymm_type);
    AUTO_BUFFER bytes = {0};
    buffer_append(&bytes, span_slice(thread->vectors, offset, 16));
    buffer_append(&bytes, span_slice(thread->upper_vectors, offset, 16));
    *out =
        *name == 'z' || bytes.size != type->size
            ? value_error(context, "Register %s was not saved, or fastbt does not read it.", name)
        : context->logical ? (struct value){type, .is_unsaved = true}
                           : value_of_copy(context, type, buffer_span(&bytes));
    return true;
}

bool value_find_float_register(struct frame_context *context, const char *name, struct value *out)
{
    if (context->stack && find_wide_register(context, name, out))
        return true;
    struct float_register saved;
    if (!context->stack || !find_float_register(context->program->process.arch,
                                                context->stack->thread->float_state, name, &saved))
        return false;
    *out = value_of_float_register(context, &saved);
    return true;
}
