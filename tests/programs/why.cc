// Faults with something to say about why. The first argument chooses one, and the second is a
// number of blocks to allocate beforehand.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#define APART __attribute__((noipa))

struct User {
    long joined;
    int id;
};

struct Session {
    virtual int touch()
    {
        return ++hits;
    }
    virtual ~Session() = default;
    int hits = 0;
    User *user = nullptr;
    char name[64] = "";
};

struct Connection {
    Session *spare, *session;
};

struct Route {
    void (*handle)();
};

void *volatile kept;
volatile int result;

APART int who(Connection *c)
{
    return c->session->user->id;
}

APART void serve(Connection *connection)
{
    result = who(connection);
    kept = connection;
}

APART void greet(Session *s)
{
    result = s->touch();
}

APART void dispatch(Route *r)
{
    r->handle();
    result = 0;
}

APART int look_up(const int *table, long slot)
{
    return table[slot];
}

APART void copy(void *to, const char *text)
{
    strcpy(static_cast<char *>(to), text);
}

APART void *make(size_t size)
{
    return kept = malloc(size);
}

APART void drop(void *block)
{
    free(block);
    result = 0;
}

APART void smash()
{
    copy(static_cast<void **>(__builtin_frame_address(0)) + 1, "password");
    result = 0;
}

static void overrun(const char *text)
{
    void *header = make(24);
    auto *route = static_cast<Route *>(make(sizeof(Route)));
    copy(header, text);
    dispatch(route);
}

static void damage_header()
{
    void *name = make(2008), *next = make(2008);
    make(16);
    memset(name, 'x', 2016);
    memcpy(name, "Cookie: ", 8);
    drop(next);
}

int main(int count, char **words)
{
    const std::string_view how = words[1];
    // The spacers keep the bystanders off the pages of the other blocks.
    make(8192);
    for (int i = count > 2 ? atoi(words[2]) : 0; i > 0; i--)
        copy(make(120), "a bystander's secret");
    make(8192);
    auto *session = new Session;
    kept = new Session;
    Connection connection = {};
    if (how == "null") {
        serve(&connection);
    } else if (how == "poison") {
        connection.session = reinterpret_cast<Session *>(uintptr_t{0xdeadbeefdeadbeef});
        serve(&connection);
    } else if (how == "freed") {
        delete session;
        greet(session);
    } else if (how == "scribbled") {
        memset(static_cast<void *>(session), 0x11, sizeof(void *));
        greet(session);
    } else if (how == "overrun") {
        overrun("X-Forwarded-For: 203.0.113.23, 10.0.0.1, 10.0.0.2");
    } else if (how == "quotes") {
        overrun("\033[2J\"a\\b\"\r\nCause: none at all...\"ab\"\ncd\"");
    } else if (how == "data") {
        Route route = {reinterpret_cast<void (*)()>(static_cast<char *>(make(1 << 16)) + 30000)};
        dispatch(&route);
    } else if (how == "index") {
        result = look_up(static_cast<int *>(make(1 << 16)) + 8000, long{count} << 40);
    } else if (how == "return") {
        smash();
    } else if (how == "header") {
        damage_header();
    }
}
