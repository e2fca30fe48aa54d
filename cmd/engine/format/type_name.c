#include "cmd/engine/format/type_name.h"

#include "cmd/engine/view/gnu/short_name.h"
#include "dwarf/info/names.h"

void append_type_name(const struct type *type, uint16_t language, struct buffer *out)
{
    if (language == DW_LANG_Rust)
        append_rust_type_name(type, out);
    else if (language_is_fortran(language))
        append_fortran_type(type, false, out);
    else
        append_declaration(&(struct type_speller){.language = language}, type, "", out);
}

static void append_shortened(void *context, const struct type *type, struct buffer *out)
{
    AUTO_BUFFER name = {0};
    (void)context;
    append_type_name(type, DW_LANG_C_plus_plus, &name);
    append_short_name(buffer_text(&name), out);
}

void append_short_type_name(const struct type *type, uint16_t language, struct buffer *out)
{
    const struct type_speller speller = {language, .append_innermost = append_shortened,
                                         .append_in_parameter = append_shortened};
    if (language_is_cxx(language))
        append_declaration(&speller, type, "", out);
    else
        append_type_name(type, language, out);
}
