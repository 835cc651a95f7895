/* Saves a playback as a web page. */
#include <relief/playback.h>

#include "files/output.h"

static relief_status write_page(FILE *file, const void *playback, relief_error *error) {
    return relief_playback_write(playback, file, error);
}

relief_status relief_playback_save(const relief_playback *playback, const char *path, relief_error *error) {
    return relief_write_file(path, write_page, playback, error);
}
