/* A DWARF expression, and a packed one. What is packed must unpack to as many operations. */
#include "dwarf/expr/evaluate.h"
#include "tests/fuzz/fuzz.h"

static bool read_register(void *context, uint64_t number, unsigned __int128 *out)
{
    (void)context;
    *out = hash_mix(0, number);
    return number < MAX_REGISTERS;
}

static bool read_memory(void *context, uint64_t address, void *into, size_t size)
{
    (void)context;
    memset(into, (uint8_t)address, size);
    return address % 16;
}

static uint16_t base_type(void *unit, uint64_t offset)
{
    (void)unit;
    return base_type_code(offset % 16, offset / 16);
}

static void evaluate(const operation_array *operations, uint8_t word_size)
{
    const struct expression_host host = {
        .word_size = word_size, .read_register = read_register, .read_memory = read_memory};
    const uint64_t initial = 1;
    piece_array pieces = {0};
    unsigned __int128 value;
    expression_locate(operations, &host, &pieces);
    expression_compute(operations, &host, &initial, &value);
    array_deinit(&pieces);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t word_size = size % 2 ? 8 : 4;
    const struct expression_format format = {word_size, 4, .base_type = base_type};
    operation_array operations = {0};
    AUTO_BUFFER packed = {0};
    if (expression_decode((struct span){data, size}, &format, &operations)) {
        const size_t count = operations.count;
        evaluate(&operations, word_size);
        expression_pack(&operations, &packed);
        if (!expression_unpack(buffer_span(&packed), &operations) || operations.count != count)
            abort();
    }
    if (expression_unpack((struct span){data, size}, &operations))
        evaluate(&operations, word_size);
    array_deinit(&operations);
    return 0;
}
