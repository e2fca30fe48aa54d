#include "core/base/proc_file.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"

char *proc_file_read(const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    const bool was_read = file && getdelim(&text, &capacity, 0, file) > 0;
    if (file)
        fclose(file);
    if (was_read)
        return text;
    free(text);
    return string_format("%s", "");
}
