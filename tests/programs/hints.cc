// Three units, by PART. The last only declares the others' types, and cannot see their variables.
struct Hidden;
template <typename T> struct Plain;
struct Tag;

#if PART == 0
static long twin = 1;
struct Hidden {
    int number;
    int get();
    static int count;
};
int Hidden::count = 7;
static long first_twin()
{
    return twin;
}
int Hidden::get()
{
    return number + (int)first_twin();
}
Hidden hidden_object = {42};
Hidden *make_hidden()
{
    return &hidden_object;
}
#elif PART == 1
static long twin = 2;
template <typename T> struct Plain {
    long number;
};
static long second_twin()
{
    return twin;
}
void fill(Plain<Tag> *&plain)
{
    plain = new Plain<Tag>{41 + second_twin()};
}
#else
Hidden *make_hidden();
void fill(Plain<Tag> *&plain);

int main()
{
    Hidden *hidden = make_hidden();
    Plain<Tag> *plain;
    fill(plain);
    __builtin_trap();
}
#endif
