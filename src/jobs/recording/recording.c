/* Tells the kinds of recording apart. */
#include <sys/stat.h>
#include <unistd.h>

#include "formats/bag/bag.h"
#include "formats/text/text.h"
#include "jobs/recording/folder_source.h"

/* A bag's folder may hold a rig.yaml too, for --config. */
relief_status relief_recording_kind(const char *path, bool *is_bag, relief_error *error) {
    struct stat facts;
    path_text marker, metadata;
    if (stat(path, &facts) != 0) return REFUSE(error, "%s: %m", path);
    if (!S_ISDIR(facts.st_mode) && relief_has_suffix(path, ".yaml"))
        return REFUSE(error, "%s: this file only describes a recording; name the folder that holds it", path);
    TRY(relief_path_in(path, "metadata.yaml", metadata, error));
    relief_folder_layout(path, marker);
    bool has_layout = access(marker, F_OK) == 0;
    *is_bag = !S_ISDIR(facts.st_mode) || (relief_holds_bag_files(path) && (!has_layout || access(metadata, F_OK) == 0));
    if (*is_bag || has_layout) return RELIEF_OK;
    return REFUSE(error,
                  "%s: it holds no rig.yaml, no bag, no velodyne folder of a KITTI sequence and no depth.txt of TUM's",
                  path);
}

relief_status relief_recording_open(const char *path, const relief_recording_options *options,
                                    relief_recording **recording, relief_error *error) {
    bool is_bag;
    *recording = NULL;
    TRY(relief_recording_kind(path, &is_bag, error));
    if (!options) options = &NO_OPTIONS;
    relief_status status = (is_bag ? relief_open_bag : relief_open_folder)(path, options, recording, error);
    if (status == RELIEF_OK && is_bag && (*recording)->info.rig->config.compute.threads > 1)
        status = relief_read_ahead(recording, error);
    if (status != RELIEF_OK) relief_recording_close(*recording), *recording = NULL;
    return status;
}

void relief_recording_close(relief_recording *recording) {
    if (recording) recording->close(recording);
}

relief_recording_info relief_recording_describe(const relief_recording *recording) { return recording->info; }

relief_status relief_recording_next(relief_recording *recording, const relief_frame **frame, relief_error *error) {
    return recording->next(recording, frame, error);
}
