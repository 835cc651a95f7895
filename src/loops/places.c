/* Keeps the places' points on the disk. */
#include "loops/places.h"

#include "poses/pose_history.h"

relief_pose relief_places_step(const place_chain *chain, size_t from, size_t to) {
    relief_pose back = relief_pose_invert(&place_at(chain, from)->frame);
    return relief_pose_compose(&back, &place_at(chain, to)->frame);
}

relief_status relief_places_store(place_chain *chain, size_t index, const place_point *points, relief_error *error) {
    place *stored = place_at(chain, index);
    size_t bytes = stored->point_count * sizeof *points;
    stored->stored_at = chain->file_bytes;
    chain->file_bytes += bytes;
    return relief_scratch_write(&chain->file, stored->stored_at, points, bytes, error);
}

relief_status relief_places_load(const place_chain *chain, size_t index, place_point *points, relief_error *error) {
    const place *stored = place_at(chain, index);
    return relief_scratch_read(&chain->file, stored->stored_at, points, stored->point_count * sizeof *points, error);
}

void relief_places_free(place_chain *chain) {
    relief_buffer_free(&chain->places);
    relief_scratch_close(&chain->file);
}
