/* Crashes with a list of a million nodes, numbered from 0. */
#include <stdlib.h>

struct node {
    struct node *next;
    long number;
};

struct node *head;

int main(void)
{
    for (long number = 1000000; number--;) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){head, number};
        head = node;
    }
    abort();
}
