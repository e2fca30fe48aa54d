/* What 32-bit libc++abi leaves when an int is thrown and not caught, laid out by hand: Debian has
 * no such library for the tests. With an argument, it is thrown again through a dependent
 * exception. */
#include <stdint.h>
#include <stdlib.h>

struct exception {
    const void *type, *destructor, *unexpected_handler, *terminate_handler, *next;
    int handler_count, handler_switch_value;
    const void *action_record, *language_data, *catch_temp, *adjusted, *primary;
    uint64_t class;
    uint32_t unwinder[6];
    int object;
};

static const void *const its_class[] = {NULL, "N10__cxxabiv123__fundamental_type_infoE"};
static const void *const virtual_table[] = {NULL, its_class, NULL};
static const void *const type_info[] = {&virtual_table[2], "i"};
static struct exception thrown = {.type = type_info, .class = 0x434c4e47432b2b00, .object = 42};
static struct exception dependent = {.primary = &thrown.object, .class = 0x434c4e47432b2b01};
static _Thread_local struct exception *volatile caught;

static void __cxa_throw(struct exception *exception)
{
    caught = exception;
    abort();
}

int main(int count, char **words)
{
    (void)words;
    __cxa_throw(count > 1 ? &dependent : &thrown);
}
