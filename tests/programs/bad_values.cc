// Faults whose bad value is hard to name rightly. The argument names a function of `cases`.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#define APART extern "C" __attribute__((noinline))
#define HIDE(x) asm volatile("" : "+r"(x) : : "memory")

struct User {
    long serial, id;
    long get_id() const
    {
        return id;
    }
};
struct Session {
    long opened;
    User *guest, *user;
    Session *next;
    char *name;
    int weight;
    long (*hook)(long);
    User *seats[4];
    union {
        User *as_user;
        Session *as_session;
    };
    std::unique_ptr<Session> owned;
    std::vector<User *> crowd;
};
struct Shape {
    virtual long area()
    {
        return 1;
    }
};
struct Small {
    long count;
    User *first;
};
struct Large {
    Small small;
    long count;
    User *second;
};

volatile long sink;
volatile int one = 1, two = 2;
Session *current;
long table[16];

template <typename T> static T *make()
{
    T *made = new T();
    HIDE(made);
    return made;
}

static Session *linked()
{
    Session *first = make<Session>();
    first->next = make<Session>();
    return first;
}

APART long second_null(Session *s)
{
    return s->next->user->id;
}
APART long either(Session *s, int which)
{
    sink = which;
    return (which ? s->user : s->guest)->id;
}
APART long changed(Session *s, User *other)
{
    User *old = s->user;
    s->user = other;
    HIDE(other);
    return old->id;
}
APART long walk(Session *s)
{
    long total = 0;
    for (Session *at = s; total < 9; at = at->next)
        total += at->opened + 1;
    return total;
}
APART long in_union(Session *s)
{
    return s->as_user->id;
}
APART long cast(Small *small)
{
    return reinterpret_cast<Large *>(small)->second->id;
}
APART void fetch(User **out)
{
    HIDE(out);
    *out = nullptr;
}
APART long refilled(Session *s)
{
    User *found = s->guest;
    fetch(&found);
    return found->id;
}
APART long use(User *u)
{
    return u->id;
}
APART long relay(User *unused, User *given)
{
    return use(given) + (unused != nullptr);
}
APART long passed(Session *s)
{
    return relay(s->guest, s->user) + 1;
}
APART long replaced(User *u, Session *s)
{
    sink = reinterpret_cast<long>(u);
    u = s->user;
    return u->id;
}
APART long seat(Session *s, int at)
{
    return s->seats[at]->id;
}
APART long smart(Session *s)
{
    return s->owned->user->id;
}
APART long in_vector(Session *s, int at)
{
    return s->crowd[at]->id;
}
APART long global()
{
    return current->next->user->id;
}
APART long divide(Session *s, int n)
{
    return n / s->next->weight;
}
APART long hook(Session *s)
{
    return s->hook(1);
}
APART long measure(Session *s)
{
    return static_cast<long>(strlen(s->name));
}
APART long copy(Session *s, const char *from, int n)
{
    return memcpy(s->name, from, n) == from;
}
APART long print(Session *s)
{
    return fputs(s->name, stdout) + 1;
}
APART long format(Session *s)
{
    return printf("%p %s\n", static_cast<void *>(s->user), s->name) + 1;
}
APART long returned()
{
    return getenv("NO SUCH NAME")[1] + 1;
}
APART long area(Shape *shape)
{
    return shape->area() + 1;
}
APART long far(int at)
{
    return table[at];
}
APART long fallen(Session *s, int how)
{
    User *who = s->user;
    switch (how) {
    case 0:
        sink = 7;
        break;
    case 1:
        sink = sink + 3, who = s->guest; // fall through
    case 2:
        return who->id + 2;
    case 3:
        sink = sink * 5;
        break;
    case 4:
        sink = sink - 9;
        break;
    case 5:
        sink = sink ^ 4;
        break;
    case 6:
        sink = sink | 8;
        break;
    }
    return 0;
}

static const struct {
    const char *name;
    long (*run)(Session *s);
} cases[] = {
    {"second_null", [](Session *s) { return second_null(s); }},
    {"either", [](Session *s) { return either(s, one); }},
    {"changed", [](Session *s) { return changed(s, make<User>()); }},
    {"walk", [](Session *s) { return walk(s); }},
    {"in_union", [](Session *s) { return in_union(s); }},
    {"cast", [](Session *) { return cast(&make<Large>()->small); }},
    {"refilled", [](Session *s) { return refilled(s); }},
    {"passed", [](Session *s) { return passed(s); }},
    {"replaced", [](Session *s) { return replaced(s->guest, s); }},
    {"seat", [](Session *s) { return seat(s, two); }},
    {"smart", [](Session *s) { return s->owned.reset(make<Session>()), smart(s); }},
    {"in_vector", [](Session *s) { return s->crowd.resize(3), in_vector(s, two); }},
    {"global", [](Session *s) { return current = s, global(); }},
    {"divide", [](Session *s) { return divide(s, two); }},
    {"hook", [](Session *s) { return sink = hook(s), 0L; }},
    {"measure", [](Session *s) { return sink = measure(s), 0L; }},
    {"copy", [](Session *s) { return copy(s, "twenty bytes of text", 10 * two); }},
    {"print", [](Session *s) { return print(s); }},
    {"area",
     [](Session *) {
         return area(static_cast<Shape *>(memset(static_cast<void *>(make<Shape>()), 0x11, 8)));
     }},
    {"format",
     [](Session *s) { return s->name = reinterpret_cast<char *>(0x7e5512345670), format(s); }},
    {"returned", [](Session *) { return returned(); }},
    {"far", [](Session *) { return far(two << 29); }},
    {"fallen", [](Session *s) { return fallen(s, two); }},
};

int main(int count, char **words)
{
    for (const auto &each : cases)
        if (strcmp(each.name, words[count - 1]) == 0)
            sink = each.run(linked());
    return 0;
}
