/* A program for lli. */
int *volatile table;

static inline __attribute__((always_inline)) void put_cell(int column, int value)
{
    table[column] = value;
}

static int store_row(int row, const char *label)
{
    put_cell(2, row);
    return *label;
}

int serve(int request);

int serve(int request)
{
    return store_row(request * 2, "row") + 1;
}

int main(void)
{
    return serve(21) + 1;
}
