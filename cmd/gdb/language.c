/* gdb's languages: their names, which is in force, and which of them fastbt reads. */
#include <dwarf.h>

#include "cmd/gdb/setting.h"
#include "cmd/gdb/values.h"

/* Two of gdb's have no number in DWARF. The others are DWARF 6's. */
enum {
    LANGUAGE_MINIMAL = DW_LANG_hi_user - 1,
    LANGUAGE_UNKNOWN = DW_LANG_hi_user,
    LANGUAGE_CXX_17 = 0x2a,
    LANGUAGE_CXX_20 = 0x2b,
    LANGUAGE_C_17 = 0x2c,
    LANGUAGE_FORTRAN_18 = 0x2d,
    LANGUAGE_ADA_2005 = 0x2e,
    LANGUAGE_ADA_2012 = 0x2f,
};

enum reading {
    READ,
    READ_AS_C, /* in its own frames; but whoever asks for it by name expects its syntax */
    REFUSED,
};

static const struct language {
    const char *name;
    enum reading reading;
    uint16_t numbers[7]; /* `set language` takes the first */
} languages[] = {
    {"unknown", READ_AS_C, {LANGUAGE_UNKNOWN}},
    {"ada", REFUSED, {DW_LANG_Ada95, DW_LANG_Ada83, LANGUAGE_ADA_2005, LANGUAGE_ADA_2012}},
    {"asm", READ, {DW_LANG_Mips_Assembler}},
    {"c", READ, {DW_LANG_C, DW_LANG_C89, DW_LANG_C99, DW_LANG_C11, LANGUAGE_C_17, DW_LANG_UPC}},
    {"c++",
     READ,
     {DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_03, DW_LANG_C_plus_plus_11, DW_LANG_C_plus_plus_14,
      LANGUAGE_CXX_17, LANGUAGE_CXX_20}},
    {"d", REFUSED, {DW_LANG_D}},
    {"fortran",
     READ,
     {DW_LANG_Fortran90, DW_LANG_Fortran77, DW_LANG_Fortran95, DW_LANG_Fortran03, DW_LANG_Fortran08,
      LANGUAGE_FORTRAN_18}},
    {"go", READ_AS_C, {DW_LANG_Go}},
    {"minimal", READ, {LANGUAGE_MINIMAL}},
    {"modula-2", REFUSED, {DW_LANG_Modula2}},
    {"objective-c", READ, {DW_LANG_ObjC}},
    {"opencl", READ_AS_C, {DW_LANG_OpenCL}},
    {"pascal", REFUSED, {DW_LANG_Pascal83}},
    {"rust", READ, {DW_LANG_Rust}},
};

static const struct language *language_of(uint16_t number)
{
    for (size_t i = 0; number && i < COUNT_OF(languages); i++)
        for (size_t j = 0; j < COUNT_OF(languages[i].numbers); j++)
            if (languages[i].numbers[j] == number)
                return &languages[i];
    return &languages[0];
}

const char *language_name(uint16_t language)
{
    return language_of(language)->name;
}

const char *language_refusal(struct debugger *debugger, uint16_t number)
{
    const struct language *language = language_of(number);
    if (language->reading == READ || (language->reading == READ_AS_C && !debugger->language))
        return NULL;
    AUTO_FREE char *text = string_format("fastbt reads no expressions in the language \"%s\"; "
                                         "after \"set language c\" it reads C's.",
                                         language->name);
    return debugger_keep(debugger, text);
}

/* By its name, or by the start of only one. NULL after an error. */
static const struct language *find_language(struct debugger *debugger, const char *name)
{
    const struct language *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (strcmp(languages[i].name, name) == 0)
            return &languages[i];
        if (strncmp(languages[i].name, name, strlen(name)) == 0) {
            found = &languages[i];
            count++;
        }
    }
    if (count == 1)
        return found;
    debugger_error(debugger, "%s \"%s\".", count ? "Ambiguous item" : "Undefined item:", name);
    return NULL;
}

static bool mismatches_frame(struct debugger *debugger)
{
    return debugger->language && debugger_scope(debugger).frame.epoch && debugger->frame_language &&
           language_of(debugger->language) != language_of(debugger->frame_language);
}

bool set_language(struct debugger *debugger, const char *value)
{
    if (!*value) {
        AUTO_BUFFER names = {0};
        for (size_t i = 0; i < COUNT_OF(languages); i++)
            buffer_format(&names, ", %s", languages[i].name);
        return debugger_error(debugger, "Requires an argument. Valid arguments are auto, local%s.",
                              buffer_text(&names));
    }
    if (take_spellings(&value, "au|to l|ocal")) {
        debugger->language = 0;
        return true;
    }
    const struct language *language = find_language(debugger, value);
    if (!language)
        return false;
    debugger->language = language->numbers[0];
    if (!debugger->has_warned_of_language && mismatches_frame(debugger)) {
        debugger_print(debugger, "Warning: the current language does not match this frame.");
        debugger->has_warned_of_language = true;
    }
    return true;
}

void get_language(struct debugger *debugger, struct buffer *out)
{
    buffer_format(out, "%s%s", debugger->language ? "" : "auto; currently ",
                  language_name(debugger_scope(debugger).language));
}
