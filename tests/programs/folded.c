/* Three functions with the same code. Usage: prog user|order|item|pointer */
#include "marks.h"

int *volatile nowhere;

#define FREES(name)                                                                                \
    int name(int id);                                                                              \
    NOT_INLINED int name(int id)                                                                   \
    {                                                                                              \
        *nowhere = id;                                                                             \
        return id + 1;                                                                             \
    }

FREES(free_user)
FREES(free_order)
FREES(free_item)

static int (*volatile pointer)(int) = free_order;

int main(int argc, char **argv)
{
    const char which = argv[1][0];
    if (which == 'u')
        return free_user(argc) * 3;
    if (which == 'o')
        return free_order(argc) * 5;
    if (which == 'i')
        return free_item(argc) * 7;
    return pointer(argc) * 9;
}
