/* A crash with known values for the Debug Adapter Protocol. With an argument, it waits instead. */
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

struct Point {
    int x, y;
};

struct Link {
    int number;
    Link *next;
};

static volatile bool is_idle;
char greeting[] = "hello, editor";
Point grid[3000];

static void idle()
{
    is_idle = true;
    for (;;)
        pause();
}

static void die()
{
    abort();
}

static void store(std::vector<Point> &points, int count, bool waits)
{
    std::map<std::string, int> ages = {{"ann", 31}, {"bob", 42}};
    std::list<int> queue = {7, 8, 9};
    std::string hostile = "\"}\r\nContent-Length: 2\r\n\r\n\033[2J\xff";
    Link ring = {5, &ring};
    int *nowhere = nullptr;
    int shadow = 1;
    {
        int shadow = 2;
        if (waits && puts("ready") && !fflush(stdout))
            pause();
        die(); // the place
    }
}

int main(int count, char **)
{
    std::thread(idle).detach();
    while (!is_idle)
        usleep(1000);
    std::vector<Point> points;
    for (int i = 0; i < 2500; i++)
        points.push_back(grid[i] = {i, -i});
    store(points, 2500, count > 1);
}
