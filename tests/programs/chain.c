/* The simplest crash: one thread, with the stack put_cell (inline), store_row, serve, main. */
#include "marks.h"

INLINED void put_cell(int value)
{
    FAULT(value);
}

static NOT_INLINED void store_row(int row)
{
    put_cell(row * 5);
    KEEP_FRAME();
}

void serve(int request);
NOT_INLINED void serve(int request)
{
    store_row(request + 2);
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    (void)argv;
    serve(argc);
    return 0;
}
