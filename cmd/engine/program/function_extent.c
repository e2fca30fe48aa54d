#include "cmd/engine/program/function_extent.h"

bool function_extent_at(struct session *session, struct binary *binary, uint64_t address,
                        struct function_extent *out)
{
    struct cfi_row row;
    struct symbol symbol;
    if (cfi_row_at(cfi_of(&session->cfi, binary), address, &row)) {
        *out = (struct function_extent){row.function, .is_signal_frame = row.is_signal_frame};
        return true;
    }
    if (!symbols_at(binary_symbols(binary), address, &symbol) || !symbol.size)
        return false;
    *out = (struct function_extent){{symbol.address, saturating_add(symbol.address, symbol.size)},
                                    .may_be_data = symbol.type != STT_FUNC};
    return true;
}
