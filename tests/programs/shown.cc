// Types and values for ptype, x, printf and print's letters. Compiles as C too.
#include <stdbool.h>
#include <stddef.h>
#include <uchar.h>

enum colour { RED, GREEN = 5, BLUE };
typedef struct {
    char tag;
    long count;
    unsigned low : 3, high : 7;
    union {
        int whole;
        struct {
            short left, right;
        } halves;
    };
    enum { OFF, ON } state;
    struct {
        int depth;
    } * link;
    int (*compare)(const void *, size_t);
    char name[5];
} record;
struct holder {
    bool is_set;
    record inner;
    enum colour colour;
    union number {
        float real;
        int whole;
    } number;
};

#ifdef __cplusplus
namespace zoo
{
struct Animal {
    virtual ~Animal()
    {
    }
    virtual int legs() const
    {
        return 4;
    }
    int age = 3;
};
struct Named {
    virtual void rename(const char *, ...)
    {
    }
    char initial = 'n';
};
struct Shared {
    long id = 9;
};
class Dog : public Animal, public Named, protected virtual Shared
{
  public:
    typedef unsigned long size_type;
    enum class Mood : char { calm, wild = 4 };
    Dog()
    {
    }
    explicit Dog(size_type, Mood)
    {
    }
    int legs() const override
    {
        return 3;
    }
    static Dog *make(int)
    {
        return nullptr;
    }
    operator bool() const
    {
        return true;
    }
    Dog &operator+=(const Dog &)
    {
        return *this;
    }
    static int count;

  protected:
    Mood mood = Mood::wild;

  private:
    void bark() volatile
    {
    }
    size_type tricks = 2;
};
int Dog::count = 7;
template <class T, int N, class U = T *> struct Box {
    typedef T element;
    typedef Box<T, N + 1> *bigger;
    T items[N];
    U first;
    element spare;
    bigger next;
    T get(element, const U &)
    {
        return items[0];
    }
};
struct Empty {
};
} // namespace zoo
#endif

#ifdef __cplusplus
#define FIRST_STATE record::OFF
#else
#define FIRST_STATE OFF
#endif

int main(void)
{
    struct holder holder = {true, {'t', -2, 5, 100, {65}, FIRST_STATE, 0, 0, "ab"}, BLUE, {1.5f}};
    record *pointer = &holder.inner;
    int numbers[24] = {1, -2, 300}, grid[2][2] = {{1, 2}, {3, 4}};
    double real = -3.75;
    const char *text = "hello\0world";
    const char16_t *narrow = u"sixteen";
    const char32_t *wide = U"thirty-two";
    int (*function)(void) = main;
#ifdef __cplusplus
    zoo::Dog dog;
    zoo::Named *named = &dog, &reference = dog;
    zoo::Box<short, 2> box = {};
    zoo::Empty empty;
#endif
    *(volatile int *)0 = 0;
}
