/* The part of script_frames.cc that is in C, where tags are apart and every type is static. */
struct tally {
    int sum;
};
enum mood { calm, cross };

static int hidden = 40;
struct tally tally = {5};

int in_c(int (*call)(int), int number);

int in_c(int (*call)(int), int number)
{
    enum mood mood = cross;
    return call(number) + hidden++ + tally.sum + (int)mood;
}
