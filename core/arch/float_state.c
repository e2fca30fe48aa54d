#include "core/arch/float_state.h"

#include "core/arch/arm_code.h"

/* The FXSAVE area (Intel's manual, volume 1, 10.5.1), and struct user_fpsimd_state. */
enum { FXSAVE_SIZE = 512, FXSAVE_STACK = 32, X87_SIZE = 10, FPSIMD_STATUS = 512 };

static uint32_t field(struct span note, uint64_t offset, uint64_t size)
{
    return (uint32_t)span_element(span_slice(note, offset, size), 0, size);
}

/* Of up to two digits. snprintf would take most of the time of a script's loop. */
static void name_in_series(struct float_register *model, const char *prefix, uint8_t number)
{
    char *end = stpcpy(model->name, prefix);
    if (number >= 10)
        *end++ = (char)('0' + number / 10);
    *end++ = (char)('0' + number % 10);
    *end = 0;
}

static void add_series(const char *prefix, struct float_register model, struct span bytes,
                       uint8_t count, size_t size, float_register_array *out)
{
    for (uint8_t i = 0; i < count; i++) {
        name_in_series(&model, prefix, i);
        model.bytes = span_slice(bytes, 16 * (uint64_t)i, size);
        array_push(out, model);
    }
}

/* FXSAVE keeps only whether each register is empty. The rest of a tag follows from its value. */
static uint32_t tag_word(struct span note)
{
    enum { VALID, ZERO, SPECIAL, EMPTY };
    const uint32_t top = field(note, 2, 2) >> 11 & 7;
    uint32_t word = 0;
    for (uint32_t i = 0; i < 8; i++) {
        const struct span bytes = span_slice(note, FXSAVE_STACK + 16 * ((i - top) % 8), X87_SIZE);
        const uint64_t fraction = span_element(bytes, 0, 8);
        const uint32_t exponent = field(bytes, 8, 2) & 0x7fff;
        const uint32_t tag = !(field(note, 4, 1) >> i & 1)                      ? EMPTY
                             : !exponent && !fraction                           ? ZERO
                             : exponent && exponent != 0x7fff && fraction >> 63 ? VALID
                                                                                : SPECIAL;
        word |= tag << 2 * i;
    }
    return word;
}

static void list_x86(const struct arch *arch, struct span note, float_register_array *out)
{
    static const char *const mxcsr_flags[32] = {"IE", "DE", "ZE", "OE", "UE", "PE", "DAZ",
                                                "IM", "DM", "ZM", "OM", "UM", "PM", [15] = "FZ"};
    const uint64_t segment_size = arch->word_size / 2;
    const struct float_register controls[] = {
        {"fctrl", FLOAT_CONTROL, .number = field(note, 0, 2)},
        {"fstat", FLOAT_CONTROL, .number = field(note, 2, 2)},
        {"ftag", FLOAT_CONTROL, .number = tag_word(note)},
        {"fiseg", FLOAT_CONTROL, .number = field(note, 12, segment_size)},
        {"fioff", FLOAT_CONTROL, .number = field(note, 8, 4)},
        {"foseg", FLOAT_CONTROL, .number = field(note, 20, segment_size)},
        {"fooff", FLOAT_CONTROL, .number = field(note, 16, 4)},
        {"fop", FLOAT_CONTROL, .number = field(note, 6, 2) & 0x7ff},
        {"mxcsr", FLOAT_VECTOR_CONTROL, .number = field(note, 24, 4), .flag_names = mxcsr_flags},
    };
    add_series("st", (struct float_register){.kind = FLOAT_STACK},
               span_slice(note, FXSAVE_STACK, UINT64_MAX), 8, X87_SIZE, out);
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        array_push(out, controls[i]);
    add_series("xmm", (struct float_register){.kind = FLOAT_XMM},
               span_slice(note, arch->vector_offset, UINT64_MAX), arch->vector_count, 16, out);
}

static void list_aarch64(struct span note, float_register_array *out)
{
    add_series("v", (struct float_register){.kind = FLOAT_NEON}, note, 32, 16, out);
    array_push(out, (struct float_register){"fpsr", FLOAT_CONTROL,
                                            .number = field(note, FPSIMD_STATUS, 4)});
    array_push(out, (struct float_register){"fpcr", FLOAT_CONTROL,
                                            .number = field(note, FPSIMD_STATUS + 4, 4)});
}

static void add_packed(const char *prefix, struct float_register model, struct span note,
                       size_t size, float_register_array *out)
{
    for (uint8_t i = 0; i < 32; i++) {
        name_in_series(&model, prefix, i);
        model.bytes = span_slice(note, i * size, size);
        array_push(out, model);
    }
}

static void list_arm(struct span note, float_register_array *out)
{
    if (note.size < VFP_REGISTERS_SIZE + 4)
        return;
    add_packed("d", (struct float_register){.kind = FLOAT_DOUBLE}, note, 8, out);
    array_push(out, (struct float_register){"fpscr", FLOAT_CONTROL,
                                            .number = field(note, VFP_REGISTERS_SIZE, 4)});
    add_packed("s", (struct float_register){.kind = FLOAT_SINGLE}, note, 4, out);
}

void list_float_registers(const struct arch *arch, struct span note, float_register_array *out)
{
    if (arch == &arch_arm)
        list_arm(note, out);
    else if (arch == &arch_aarch64 && note.size >= FPSIMD_STATUS + 8)
        list_aarch64(note, out);
    else if (arch != &arch_aarch64 && note.size >= FXSAVE_SIZE)
        list_x86(arch, note, out);
}

/* Every use of a convenience variable asks, so most names are turned away without the list. A
 * register is one of a numbered series, or a control register. */
static bool may_be_register(const char *name)
{
    return strpbrk(name, "0123456789") || *name == 'f' || strcmp(name, "mxcsr") == 0;
}

bool find_float_register(const struct arch *arch, struct span note, const char *name,
                         struct float_register *out)
{
    float_register_array all = {0};
    bool is_found = false;
    if (may_be_register(name))
        list_float_registers(arch, note, &all);
    array_each (each, &all)
        if (strcmp(each->name, name) == 0) {
            *out = *each;
            is_found = true;
        }
    array_deinit(&all);
    return is_found;
}
