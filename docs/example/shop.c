/* The example of the guide, with two bugs: `shop` crashes, and `shop sale` hangs. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct address {
    const char *city;
};

struct customer {
    struct address *address;
    const char *name;
};

struct order {
    int number;
    struct customer *customer;
    struct order *next;
};

static struct order *pending;
static pthread_mutex_t orders_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;

static struct customer *log_in(const char *name, struct address *address)
{
    struct customer *customer = malloc(sizeof *customer);
    *customer = (struct customer){address, name};
    return customer;
}

static void log_out(struct customer *customer)
{
    free(customer);
}

static void place_order(int number, struct customer *customer)
{
    struct order *order = malloc(sizeof *order);
    *order = (struct order){number, customer, pending};
    pending = order;
}

static void print_label(const struct order *order)
{
    printf("%d to %s\n", order->number, order->customer->address->city);
}

static void ship_orders(void)
{
    for (const struct order *order = pending; order; order = order->next)
        print_label(order);
}

static void *restock(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&stock_lock);
        usleep(1000);
        pthread_mutex_lock(&orders_lock);
        pthread_mutex_unlock(&orders_lock);
        pthread_mutex_unlock(&stock_lock);
    }
    return unused;
}

static void sell(void)
{
    for (;;) {
        pthread_mutex_lock(&orders_lock);
        usleep(1000);
        pthread_mutex_lock(&stock_lock);
        pthread_mutex_unlock(&stock_lock);
        pthread_mutex_unlock(&orders_lock);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "sale") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, restock, NULL);
        sell();
    }

    static struct address oslo = {"Oslo"}, lima = {"Lima"};
    struct customer *ada = log_in("Ada", &oslo);
    place_order(1001, ada);
    place_order(1002, log_in("Ben", &lima));
    log_out(ada);
    ship_orders();
}
