// The ways of glog and Abseil to end a program, chosen by the first argument.
#include <absl/base/internal/raw_logging.h>
#include <glog/logging.h>

__attribute__((noinline)) static void store(const char *how, int row)
{
    LOG(ERROR) << "an error that is survived";
    ABSL_RAW_LOG(ERROR, "another, in row %d", row);
    if (strcmp(how, "check") == 0)
        CHECK_EQ(row, 70) << "rows";
    if (strcmp(how, "fatal") == 0)
        LOG(FATAL) << "lost row " << row;
    if (strcmp(how, "raw") == 0)
        ABSL_RAW_LOG(FATAL, "torn row %d", row);
    if (strcmp(how, "abort") == 0)
        abort();
}

int main(int argc, char **argv)
{
    store(argv[1], argc);
}
