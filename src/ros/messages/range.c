/* Chooses the decoder for a message that holds ranges. */
#include "ros/messages/range.h"

#include <math.h>

#include "formats/cloud/points.h"
#include "ros/messages/depth_image.h"
#include "ros/messages/picture.h"
#include "ros/messages/point_cloud.h"

relief_status relief_decode_range(message_kind kind, message_reader *reader, buffer *scratch, range_message *range,
                                  relief_error *error) {
    *range = (range_message){.data = range->data, .request = range->request, .fields = range->fields};
    message_header(reader, &range->header);
    if (is_camera_kind(kind) && range->request.wanted)
        return relief_decode_picture_message(reader, kind == KIND_COMPRESSED_IMAGE, scratch, range, error);
    switch (kind) {
    case KIND_CLOUD:
        return relief_decode_point_cloud(reader, range, error);
    case KIND_COMPRESSED_CLOUD:
        return relief_decode_compressed_cloud(reader, scratch, range, error);
    case KIND_LIVOX:
        return relief_decode_livox(reader, range, error);
    case KIND_IMAGE:
        return relief_decode_image(reader, range, error);
    default:
        return relief_decode_compressed_image(reader, scratch, range, error);
    }
}

static bool has_reading(const relief_frame *frame, size_t i) {
    if (!frame->image.pixels) {
        const float *point = ((const packed_point *)frame->cloud.points)[i];
        return isfinite(point[0] + point[1] + point[2]) && (point[0] != 0 || point[1] != 0 || point[2] != 0);
    }
    if (frame->image.format == RELIEF_DEPTH_F32) {
        float metres = ((const float *)frame->image.pixels)[i];
        return isfinite(metres) && metres > 0;
    }
    uint16_t depth = ((const uint16_t *)frame->image.pixels)[i];
    return depth != 0 && depth != UINT16_MAX;
}

void relief_count_readings(const range_message *range, uint64_t *returns, uint64_t *readings) {
    const relief_frame *frame = &range->frame;
    *returns = (uint64_t)frame->image.width * (uint64_t)frame->image.height + frame->cloud.count;
    *readings = 0;
    for (size_t i = 0; i < *returns; i++)
        *readings += has_reading(frame, i);
}
