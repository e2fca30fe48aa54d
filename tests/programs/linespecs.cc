// Names that a linespec can mean, and globals with initial values. It is never run.
struct conn {
    char state;
    const char *peer;
} first = {'a', "north"}, unset;
conn *chosen = &first;
thread_local int own = 4;
static int hidden = 7;

namespace net
{
struct port {
    int send(int count);
    int send(const char *text) const;
    int operator()(int shift);
};

int port::send(int count)
{
    static int calls;
    for (long i = 0; i < count; i++)
        calls += hidden;
    return calls;
}

int port::send(const char *text) const
{
    return *text;
}

int port::operator()(int shift)
{
    return shift;
}
} // namespace net

template <class T> T same(T value)
{
    return value;
}

int main(int count, char **)
{
    if (count)
        goto done;
    count = same(1) + same('a');
done:
    return count;
}
