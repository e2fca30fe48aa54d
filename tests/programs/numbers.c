/* GNU C's kinds of numbers, and text in several character sets. */
#include <uchar.h>
#include <wchar.h>

typedef int ints __attribute__((vector_size(16)));
typedef int pair __attribute__((vector_size(8)));
typedef char bytes __attribute__((vector_size(4)));
typedef float floats __attribute__((vector_size(16)));
typedef int many __attribute__((vector_size(32)));

ints tens = {50, 60, 70, 80}, ones = {1, 2, 3, 4};
pair two = {1, 2};
bytes small = {1, 2, 3, 100};
floats halves = {0.5F, 1.5F, 2.5F, 3.5F};
many zeros;

#if defined __x86_64__ && !defined __clang__
_Decimal32 price = 1.50DF;
_Decimal64 debt = -12.345DD;
_Decimal128 googol = 1.0E100DL;
_Float16 half = 1.5, negative_half = -2.25;
#endif

int face = 7, row[3] = {1, 2, 3};
struct {
    int x, inner[2];
} record = {1, {2, 3}};
char latin[] = "caf\xe9 noir", ebcdic[] = "\xc8\xc9";
wchar_t wide[] = L"n\u00e9e", run[] = L"abbbbbbbbbbbbbbbbc";
char16_t sixteen[] = u"abc";

int *volatile nowhere;

static int crash(void)
{
    return *nowhere;
}

static int relay(void)
{
    static int calls = 4;
    return crash() + calls;
}

int main(void)
{
    return relay();
}
