/* Feeds a fuzz target each file of a folder, whole and cut short in many places. The sanitizers are the judges. */
#include <glob.h>
#include <string.h>

#include "files/paths.h"
#include "fuzz.h"

enum { CUTS = 32 };

int main(int count, char **words) {
    path_text pattern;
    glob_t files;
    if (count != 2 || relief_path_in(words[1], "*", pattern, NULL) || glob(pattern, 0, NULL, &files)) return 1;
    buffer contents = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (relief_read_file(files.gl_pathv[i], LARGEST_FILE, &contents, NULL)) abort();
        for (size_t cut = 1; cut <= CUTS; cut++) {
            size_t size = contents.size * cut / CUTS;
            uint8_t *exact = malloc(size ? size : 1);
            if (!exact) abort();
            LLVMFuzzerTestOneInput(memcpy(exact, contents.data, size), size);
            free(exact);
        }
    }
    printf("replayed %zu files\n", files.gl_pathc);
    relief_buffer_free(&contents);
    globfree(&files);
    return 0;
}
