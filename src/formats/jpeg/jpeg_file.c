/* JPEG through libjpeg, which reports an error by a longjmp to the caller's setjmp. */
#include "formats/jpeg/jpeg_file.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

enum { MAX_SCANS = 64 }; /* of a progressive file. Encoders write about ten, and each goes over the whole picture. */

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    relief_error *error;
} jpeg_reader;

static void on_error(j_common_ptr jpeg) {
    jpeg_reader *reader = (jpeg_reader *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    relief_error_set(reader->error, "%s", message);
    longjmp(reader->escape, 1);
}

/* After a warning libjpeg would make up the pixels that are missing. Many cameras pad their frames, which is harmless.
 */
static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 && jpeg->err->msg_code != JWRN_EXTRANEOUS_DATA && jpeg->err->msg_code != JWRN_JFIF_MAJOR)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    jpeg_reader *reader = (jpeg_reader *)jpeg;
    if (reader->jpeg.input_scan_number <= MAX_SCANS) return;
    relief_error_set(reader->error, "it has more than %d scans", MAX_SCANS);
    longjmp(reader->escape, 1);
}

static relief_status read_pixels(jpeg_reader *reader, bytes file, relief_picture *picture, buffer *memory) {
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_read_header(jpeg, TRUE);
    TRY(check_image_sides(jpeg->image_width, jpeg->image_height, reader->error));
    bool is_grey = jpeg->jpeg_color_space == JCS_GRAYSCALE;
    jpeg->out_color_space = is_grey ? JCS_GRAYSCALE : JCS_RGB;
    jpeg->do_fancy_upsampling = FALSE;
    jpeg_start_decompress(jpeg);
    size_t row_bytes = (size_t)jpeg->output_width * jpeg->output_components;
    TRY(relief_buffer_resize(memory, row_bytes * jpeg->output_height, reader->error));
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)memory->data + jpeg->output_scanline * row_bytes;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    *picture = (relief_picture){.pixels = memory->data,
                                .width = (int)jpeg->output_width,
                                .height = (int)jpeg->output_height,
                                .format = is_grey ? RELIEF_FORMAT_U8 : RELIEF_FORMAT_RGB8};
    return RELIEF_OK;
}

static relief_status read_or_catch(jpeg_reader *reader, bytes file, relief_picture *picture, buffer *memory) {
    if (setjmp(reader->escape))
        return reader->errors.msg_code == JERR_OUT_OF_MEMORY ? OUT_OF_MEMORY(reader->error) : RELIEF_BAD_INPUT;
    return read_pixels(reader, file, picture, memory);
}

relief_status relief_decode_jpeg(bytes file, relief_picture *picture, buffer *memory, relief_error *error) {
    jpeg_reader reader = {.progress.progress_monitor = on_progress, .error = error};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    relief_status status = read_or_catch(&reader, file, picture, memory);
    jpeg_destroy_decompress(&reader.jpeg);
    return status;
}
