/* Crashes with a secret from its command line where an address or a message belongs. The first
 * argument says where. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    assert(argc == 3);
    const unsigned long secret = strtoul(argv[2], NULL, 16);
    char text[100];
    snprintf(text, sizeof text, "balance of %s", argv[2]);
    if (strcmp(argv[1], "load") == 0)
        return *(volatile int *)secret;
    if (strcmp(argv[1], "call") == 0)
        return ((int (*)(void))secret)() + 1;
    if (strcmp(argv[1], "format") == 0)
        __assert_fail(text, __FILE__, __LINE__, __func__);
    assert(secret == 0);
    return 0;
}
