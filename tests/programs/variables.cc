// One frame with a variable of each shape that an editor unfolds.
#include <array>
#include <atomic>
#include <bitset>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

enum class Color { red, green };
typedef short Length;

struct Point {
    int x, y;
};

class Base
{
  public:
    virtual ~Base() = default;
    int open = 1;

  protected:
    int kept = 2;

  private:
    int hidden = 3;
};

struct Shared {
    long common = 4;
};

class Derived : public Base, public virtual Shared
{
    Point corner = {5, 6};

  public:
    static int made;
    static short sizes[];
    unsigned flag : 1 = 1;
    int small : 5 = -3;
    union {
        int whole = 7;
        char first;
    };
};

int Derived::made = 8;
short Derived::sizes[] = {1, 2};
Point origin = {-1, -2};

struct Link {
    int number;
    Link *next;
};

struct Nothing {
};

static int twice(int number)
{
    return 2 * number;
}

static void fail(int count, const Point &place, const char *text)
{
    Derived derived;
    Base *base = &derived;
    Base &same = derived;
    int &alias = count;
    Length grid[2][2] = {{1, 2}, {3, 4}};
    Link last = {2, nullptr}, head = {1, &last};
    Point *wild = reinterpret_cast<Point *>(16);
    void *opaque = &head;
    int (*function)(int) = twice;
    Color color = Color::green;
    Nothing nothing;
    std::string word = "a \"word\"\n";
    std::vector<Point> points = {{1, 2}, {3, 4}};
    std::vector<int> none;
    std::vector<bool> bits = {true, false};
    std::map<std::string, int> ages = {{"ann", 30}, {"bo", 4}};
    std::unordered_map<int, char> letters = {{1, 'a'}};
    std::set<int> primes = {2, 3};
    std::deque<int> queue = {1, 2};
    std::list<int> chain = {9, 8};
    std::pair<int, Point> pair = {1, {2, 3}};
    std::tuple<int, double> tuple = {1, 2.5};
    std::array<int, 2> fixed = {1, 2};
    std::bitset<4> mask = 5;
    std::optional<int> some = 3, missing;
    std::variant<int, double> either = 1.5;
    std::atomic<int> counter = 6;
    auto owned = std::make_unique<Point>(Point{7, 8});
    auto shared = std::make_shared<int>(9);
    auto iterator = points.begin();
    std::map<int, int> squares;
    std::vector<int> many(300000, 1);
    for (int i = 0; i < 3000; i++)
        squares[i] = i * i;
    std::list<int> broken = {1, 2, 3};
    std::next(broken.begin(), 2)._M_node->_M_prev = nullptr;
    {
        int count = 77;
        *static_cast<volatile int *>(nullptr) = count + place.x + *text;
    }
}

int main()
{
    Point start = {10, 20};
    int count = 5;
    fail(count, start, "text");
}
