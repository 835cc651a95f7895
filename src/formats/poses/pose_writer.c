/* Times are written to the microsecond, and positions to the micrometre. */
#include "formats/poses/pose_writer.h"

/* evo takes a second space between two fields, or one at a row's end, for a further field. */
void relief_write_poses(FILE *file, const relief_pose *poses, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double *p = poses[i].position;
        const double *q = poses[i].orientation;
        fprintf(file, "%.6f %.6f %.6f %.6f %.9f %.9f %.9f %.9f\n", poses[i].time, p[0], p[1], p[2], q[0], q[1], q[2],
                q[3]);
    }
}
