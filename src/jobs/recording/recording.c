/* Opens a recording with the source that suits its kind. */
#include "jobs/recording/recording.h"

#include <sys/stat.h>
#include <unistd.h>

#include "formats/bag/bag.h"
#include "formats/text/text.h"
#include "jobs/locate/located_source.h"
#include "jobs/recording/bag_source.h"
#include "jobs/recording/folder_source.h"
#include "jobs/recording/read_ahead.h"
#include "jobs/recording/scan_folder.h"

relief_status relief_recording_kind(const char *path, bool *is_bag, relief_error *error) {
    struct stat info;
    if (stat(path, &info) != 0) return REFUSE(error, "%s: %m", path);
    bool is_folder = S_ISDIR(info.st_mode);
    if (!is_folder && relief_has_suffix(path, ".yaml"))
        return REFUSE(error, "%s: this file only describes a recording; name the folder that holds it", path);

    path_text metadata_path;
    path_text marker_path;
    TRY(relief_path_in(path, "metadata.yaml", metadata_path, error));
    relief_folder_layout(path, marker_path);
    bool has_layout = access(marker_path, F_OK) == 0;
    /* A bag's folder may also hold a rig.yaml, for --config. Then its metadata.yaml shows that it is a bag. */
    *is_bag = !is_folder || (relief_holds_bag_files(path) && (!has_layout || access(metadata_path, F_OK) == 0));
    if (*is_bag || has_layout || relief_holds_scans(path)) return RELIEF_OK;
    return REFUSE(error,
                  "%s: it holds no rig.yaml, no bag, no numbered .pcd, .ply or .bin scans, no velodyne folder of a "
                  "KITTI sequence and no depth.txt of TUM's",
                  path);
}

relief_status relief_open_as_given(const char *path, const relief_recording_options *options,
                                   relief_recording **recording, bool *is_bag, relief_error *error) {
    *recording = NULL;
    if (options->stands_still + options->ignores_poses + options->refines > 1)
        return REFUSE(error, "only one of --still, --ignore-poses and --refine can be given");
    TRY(relief_recording_kind(path, is_bag, error));
    return (*is_bag ? relief_open_bag : relief_open_folder)(path, options, recording, error);
}

static relief_status open_source(const char *path, const relief_recording_options *options,
                                 relief_recording **recording, relief_error *error) {
    bool is_bag;
    TRY(relief_open_as_given(path, options, recording, &is_bag, error));
    if ((*recording)->info.lacks_poses || options->refines) return relief_locate(recording, options, is_bag, error);
    if (is_bag && (*recording)->info.rig->config.compute.threads > 1) return relief_read_ahead(recording, error);
    return RELIEF_OK;
}

relief_status relief_recording_open(const char *path, const relief_recording_options *options,
                                    relief_recording **recording, relief_error *error) {
    *recording = NULL;
    relief_status status = open_source(path, options ? options : &NO_OPTIONS, recording, error);
    if (status != RELIEF_OK) {
        relief_recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

void relief_recording_close(relief_recording *recording) {
    if (recording) recording->close(recording);
}

relief_recording_info relief_recording_describe(const relief_recording *recording) { return recording->info; }

relief_status relief_recording_next(relief_recording *recording, const relief_frame **frame, relief_error *error) {
    return recording->next(recording, frame, error);
}
