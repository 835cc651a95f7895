/* Runs a fuzz target on each file of a folder, both whole and truncated at many lengths.
 * It fails if the target aborts, or if a sanitizer finds an error. */
#include <glob.h>
#include <string.h>

#include "files/paths.h"
#include "fuzz.h"

enum { CUTS = 32 };

int main(int argc, char **argv) {
    path_text pattern;
    glob_t files;
    if (argc != 2 || relief_path_in(argv[1], "*", pattern, NULL) || glob(pattern, 0, NULL, &files)) return 1;
    buffer contents = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (relief_read_file(files.gl_pathv[i], LARGEST_FILE, &contents, NULL)) abort();
        for (size_t cut = 1; cut <= CUTS; cut++) {
            size_t size = contents.size * cut / CUTS;
            /* A copy of the exact size lets the sanitizer see a read past the end. */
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
