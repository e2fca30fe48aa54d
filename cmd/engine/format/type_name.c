#include "cmd/engine/format/type_name.h"

#include "cmd/engine/format/user_type_name.h"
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

static void append_shown(void *context, const struct type *type, struct buffer *out)
{
    const struct type_options *options = context;
    if (append_user_type_name(options->printers, type, out))
        return;
    AUTO_BUFFER name = {0};
    AUTO_BUFFER renamed = {0};
    append_type_name(type, options->language, &name);
    append_with_user_arguments(options->printers, type, buffer_text(&name), &renamed);
    if (options->shortens_names && language_is_cxx(options->language))
        append_short_name(buffer_text(&renamed), out);
    else
        buffer_append(out, buffer_span(&renamed));
}

void append_shown_type_name(const struct type *type, struct type_options options,
                            struct buffer *out)
{
    const uint16_t language = options.language;
    const struct type_speller speller = {language, .append_innermost = append_shown,
                                         .context = &options, .append_in_parameter = append_shown};
    const bool is_like_c = language != DW_LANG_Rust && !language_is_fortran(language);
    if (is_like_c && (options.printers || (options.shortens_names && language_is_cxx(language))))
        append_declaration(&speller, type, "", out);
    else
        append_type_name(type, language, out);
}
