#include "cmd/engine/format/type_name.h"

void append_type_name(const struct type *type, uint16_t language, struct buffer *out)
{
    if (language == DW_LANG_Rust)
        append_rust_type_name(type, out);
    else
        append_declaration(&(struct type_speller){.language = language}, type, "", out);
}
