#include "formats/picture/picture.h"

#include "formats/jpeg/jpeg_file.h"
#include "formats/png/png_file.h"

relief_status relief_assign_picture(field_request request, relief_picture *picture, relief_error *error) {
    picture->attribute = first_wanted(request);
    const relief_attribute *attribute = &request.config->list[picture->attribute];
    bool has_colours = picture->format == RELIEF_FORMAT_RGB8 || picture->format == RELIEF_FORMAT_BGR8;
    if (attribute->type != RELIEF_ATTRIBUTE_COLOUR && has_colours)
        return REFUSE(error, "it holds colours, but layer %s needs one number in each pixel, or the type colour",
                      attribute->name);
    if (attribute->type == RELIEF_ATTRIBUTE_COLOUR && !has_colours && picture->format != RELIEF_FORMAT_U8)
        return REFUSE(error, "its pixels are wide numbers, but layer %s is a colour", attribute->name);
    return RELIEF_OK;
}

relief_status relief_decode_picture(bytes file, field_request request, relief_picture *picture, buffer *memory,
                                    relief_error *error) {
    const relief_attribute *attribute = &request.config->list[first_wanted(request)];
    if (is_jpeg(file) && attribute->type == RELIEF_ATTRIBUTE_CLASS)
        return REFUSE(error, "it is JPEG, which blurs the classes of layer %s into others; use PNG", attribute->name);
    if (is_jpeg(file))
        TRY(relief_decode_jpeg(file, picture, memory, error));
    else if (bytes_start_with(file, "\x89PNG"))
        TRY(relief_decode_png_picture(file, attribute->type == RELIEF_ATTRIBUTE_COLOUR, picture, memory, error));
    else
        return REFUSE(error, "it is neither PNG nor JPEG");
    return relief_assign_picture(request, picture, error);
}

relief_status relief_decode_picture_frame(decoding *decoded, relief_error *error) {
    return relief_decode_picture(bytes_of(decoded->file.data, decoded->file.size), decoded->request,
                                 &decoded->frame.picture, &decoded->values, error);
}
