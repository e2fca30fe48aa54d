#include "cmd/engine/expression/builtin.h"

#define BUILTIN(kind, flags, size, spelling, ...)                                                  \
    {                                                                                              \
        kind, flags, size, .name = spelling, .target = &unknown_type, .owner = &unknown_type,      \
                           __VA_ARGS__                                                             \
    }
#define SIGNED(size, name) BUILTIN(TYPE_INTEGER, TYPE_IS_SIGNED, size, name)
#define UNSIGNED(size, name) BUILTIN(TYPE_INTEGER, 0, size, name)

const struct type builtin_void = BUILTIN(TYPE_VOID, 0, 1, "void"),
                  builtin_bool = BUILTIN(TYPE_BOOLEAN, 0, 1, "bool"),
                  builtin_char = BUILTIN(TYPE_CHARACTER, TYPE_IS_SIGNED, 1, "char"),
                  builtin_int = SIGNED(4, "int"),
                  builtin_double = BUILTIN(TYPE_FLOAT, 0, 8, "double");

static const struct type c_types[] = {
    BUILTIN(TYPE_CHARACTER, TYPE_IS_SIGNED, 1, "signed char"),
    BUILTIN(TYPE_CHARACTER, 0, 1, "unsigned char"),
    BUILTIN(TYPE_CHARACTER, 0, 2, "char16_t", .number = 'u'),
    BUILTIN(TYPE_CHARACTER, 0, 4, "char32_t", .number = 'U'),
    BUILTIN(TYPE_FLOAT, 0, 4, "float"),
    BUILTIN(TYPE_FLOAT, TYPE_IS_DECIMAL, 4, "_Decimal32"),
    BUILTIN(TYPE_FLOAT, TYPE_IS_DECIMAL, 8, "_Decimal64"),
    BUILTIN(TYPE_FLOAT, TYPE_IS_DECIMAL, 16, "_Decimal128"),
    SIGNED(2, "short"),
    UNSIGNED(2, "unsigned short"),
    UNSIGNED(4, "unsigned int"),
    SIGNED(8, "long long"),
    UNSIGNED(8, "unsigned long long"),
    SIGNED(16, "__int128"),
    UNSIGNED(16, "unsigned __int128"),
    /* The types of registers. */
    SIGNED(1, "int8_t"),
    SIGNED(2, "int16_t"),
    SIGNED(4, "int32_t"),
    SIGNED(8, "int64_t"),
};

static const struct type rust_types[] = {
    SIGNED(1, "i8"),
    SIGNED(2, "i16"),
    SIGNED(4, "i32"),
    SIGNED(8, "i64"),
    SIGNED(16, "i128"),
    UNSIGNED(1, "u8"),
    UNSIGNED(2, "u16"),
    UNSIGNED(4, "u32"),
    UNSIGNED(8, "u64"),
    UNSIGNED(16, "u128"),
    BUILTIN(TYPE_FLOAT, 0, 4, "f32"),
    BUILTIN(TYPE_FLOAT, 0, 8, "f64"),
    BUILTIN(TYPE_BOOLEAN, 0, 1, "bool"),
    BUILTIN(TYPE_CHARACTER, 0, 4, "char"),
};

/* These are indexed by whether a word has 8 bytes. */
static const struct type c_words[2][2] = {
    {SIGNED(4, "long"), UNSIGNED(4, "unsigned long")},
    {SIGNED(8, "long"), UNSIGNED(8, "unsigned long")},
};
static const struct type rust_words[2][2] = {
    {SIGNED(4, "isize"), UNSIGNED(4, "usize")},
    {SIGNED(8, "isize"), UNSIGNED(8, "usize")},
};

static const struct type *find(const struct type *types, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (*types[i].name == *name && strcmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

static const struct type *long_double_of(const struct arch *arch)
{
    static const struct type by_format[] = {
        [LONG_DOUBLE_X87] = BUILTIN(TYPE_FLOAT, 0, 16, "long double"),
        [LONG_DOUBLE_QUAD] = BUILTIN(TYPE_FLOAT, TYPE_IS_QUAD, 16, "long double"),
        [LONG_DOUBLE_DOUBLE] = BUILTIN(TYPE_FLOAT, 0, 8, "long double"),
    };
    static const struct type x87_in_three_words = BUILTIN(TYPE_FLOAT, 0, 12, "long double");
    if (arch->long_double == LONG_DOUBLE_X87 && arch->word_size == 4)
        return &x87_in_three_words;
    return &by_format[arch->long_double];
}

const struct type *builtin_c_type(const struct arch *arch, const char *name)
{
    static const struct type unsigned_char = BUILTIN(TYPE_CHARACTER, 0, 1, "char");
    static const struct type wide_characters[] = {
        BUILTIN(TYPE_CHARACTER, TYPE_IS_SIGNED, 4, "wchar_t", .number = 'L'),
        BUILTIN(TYPE_CHARACTER, 0, 4, "wchar_t", .number = 'L'),
    };
    const struct type *const common[] = {
        &builtin_int,
        &c_words[arch->word_size == 8][0],
        &c_words[arch->word_size == 8][1],
        arch->char_is_unsigned ? &unsigned_char : &builtin_char,
        &wide_characters[arch->char_is_unsigned],
        long_double_of(arch),
        &builtin_void,
        &builtin_bool,
        &builtin_double,
    };
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (find(common[i], 1, name))
            return common[i];
    return find(c_types, COUNT_OF(c_types), name);
}

const struct type *builtin_rust_type(const struct arch *arch, const char *name)
{
    return find(rust_words[arch->word_size == 8], COUNT_OF(*rust_words), name)
               ?: find(rust_types, COUNT_OF(rust_types), name);
}

const struct type *builtin_integer(const struct arch *arch, uint64_t size, bool is_signed)
{
    static const char *const names[][2] = {{"unsigned int", "int"},
                                           {"unsigned long", "long"},
                                           {"unsigned long long", "long long"},
                                           {"unsigned __int128", "__int128"}};
    const size_t rank = size <= 4 ? 0 : size <= arch->word_size ? 1 : size <= 8 ? 2 : 3;
    return builtin_c_type(arch, names[rank][is_signed]);
}
