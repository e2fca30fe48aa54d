/* What jit.c runs as generated code. It needs no relocation, and starts with its entry point. */
static int middle(int size, int (*finish)(int));
int OUTER(int request, int (*finish)(int));

int OUTER(int request, int (*finish)(int))
{
    return middle(request + 20, finish) + 1;
}

static int middle(int size, int (*finish)(int))
{
    if (!finish)
        *(volatile int *)(long)(size % 2) = size;
    return finish(size * 2) + 1; /* NOLINT(clang-analyzer-core.CallAndMessage) */
}
