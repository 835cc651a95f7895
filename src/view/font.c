#include "view/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_MODULE_H
#include FT_OUTLINE_H
#include <stdlib.h>

#include "base/error.h"

enum {
    FONT_SIZE = 15,           /* pixels an em; capitals are then 11 pixels high, so their edges are sharp */
    SUBPIXELS = 64,           /* FreeType measures in 64ths of a pixel */
    LEFT_PADDING = SUBPIXELS, /* a few letters, such as j, begin left of the pen */
    REPLACEMENT_CHARACTER = 0xFFFD
};

/* cmake/io.cmake finds the file. The font's licence is inside it. */
__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "relief_font_file:\n"
        ".incbin \"" RELIEF_FONT_FILE "\"\n"
        "relief_font_file_end:\n"
        ".popsection");
extern const FT_Byte relief_font_file[] __attribute__((visibility("hidden")));
extern const FT_Byte relief_font_file_end[] __attribute__((visibility("hidden")));

struct font {
    struct FT_MemoryRec_ allocator;
    FT_Library library;
    FT_Face face;
    bool has_failed;
};

/* FreeType carries on without an optional table or module if it cannot allocate it. This allocator records each
 * failure, so that a picture with missing letters is never taken for a good one. */
static void *record_failure(FT_Memory allocator, void *block) {
    font *f = allocator->user;
    if (!block) f->has_failed = true;
    return block;
}

static void *allocate(FT_Memory allocator, long size) { return record_failure(allocator, malloc((size_t)size)); }

static void *reallocate(FT_Memory allocator, long old_size, long size, void *block) {
    (void)old_size;
    return record_failure(allocator, realloc(block, (size_t)size));
}

static void release(FT_Memory allocator, void *block) {
    (void)allocator;
    free(block);
}

static bool load_face(font *f) {
    if (FT_New_Library(&f->allocator, &f->library) != 0) return false;
    FT_Add_Default_Modules(f->library);
    if (f->has_failed) return false;
    FT_Long size = (FT_Long)((uintptr_t)relief_font_file_end - (uintptr_t)relief_font_file);
    if (FT_New_Memory_Face(f->library, relief_font_file, size, 0, &f->face) != 0) return false;
    return FT_Set_Pixel_Sizes(f->face, 0, FONT_SIZE) == 0 && !f->has_failed;
}

relief_status relief_font_open(font **opened, relief_error *error) {
    font *f = calloc(1, sizeof *f);
    if (!f) return OUT_OF_MEMORY(error);
    f->allocator = (struct FT_MemoryRec_){.user = f, .alloc = allocate, .free = release, .realloc = reallocate};
    if (load_face(f)) {
        *opened = f;
        return RELIEF_OK;
    }
    bool is_out_of_memory = f->has_failed;
    relief_font_close(f);
    if (is_out_of_memory) return OUT_OF_MEMORY(error);
    return REFUSE(error, "FreeType cannot read the font that Relief was built with");
}

void relief_font_close(font *f) {
    if (!f) return;
    if (f->library) FT_Done_Library(f->library); /* This closes the face too. */
    free(f);
}

bool relief_font_has_failed(const font *f) { return f->has_failed; }

/* Decodes one character of UTF-8 (RFC 3629) and moves past it. The C library's decoder depends on the locale. */
static uint32_t next_character(const char **text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000}; /* by the number of continuation bytes */
    uint8_t lead = (uint8_t) * (*text)++;
    if (lead < 0x80) return lead;
    if (lead < 0xC0 || lead >= 0xF8) return REPLACEMENT_CHARACTER;
    int continuations = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t character = lead & (0x3Fu >> continuations);
    for (int i = 0; i < continuations; i++) {
        uint8_t byte = (uint8_t) * *text;
        if ((byte & 0xC0) != 0x80) return REPLACEMENT_CHARACTER;
        character = character << 6 | (byte & 0x3F);
        (*text)++;
    }
    return character < smallest[continuations] ? REPLACEMENT_CHARACTER : character;
}

/* Returns NULL after a failure. Hinting is off, because its result differs between versions of FreeType. */
static FT_GlyphSlot load_next_glyph(font *f, const char **text) {
    FT_UInt index = FT_Get_Char_Index(f->face, next_character(text));
    if (index == 0) index = FT_Get_Char_Index(f->face, REPLACEMENT_CHARACTER);
    if (FT_Load_Glyph(f->face, index, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) != 0) f->has_failed = true;
    return f->has_failed ? NULL : f->face->glyph;
}

int relief_font_text_width(font *f, const char *text, int limit) {
    FT_Pos pen = LEFT_PADDING;
    while (*text && pen / SUBPIXELS < limit && !f->has_failed) {
        FT_GlyphSlot glyph = load_next_glyph(f, &text);
        if (glyph) pen += glyph->advance.x;
    }
    return (int)(pen / SUBPIXELS) + 1;
}

// NOLINTNEXTLINE(readability-non-const-parameter): FreeType writes to the mask.
void relief_font_render(font *f, const char *text, uint8_t *mask, int width, int stride) {
    FT_Bitmap bitmap = {.rows = FONT_ASCENT + FONT_DESCENT,
                        .width = (unsigned)width,
                        .pitch = stride,
                        .buffer = mask,
                        .num_grays = 256,
                        .pixel_mode = FT_PIXEL_MODE_GRAY};
    FT_Pos pen = LEFT_PADDING;
    while (*text && pen / SUBPIXELS < width && !f->has_failed) {
        FT_GlyphSlot glyph = load_next_glyph(f, &text);
        if (!glyph) return;
        FT_Outline_Translate(&glyph->outline, pen, (FT_Pos)FONT_DESCENT * SUBPIXELS);
        if (FT_Outline_Get_Bitmap(f->library, &glyph->outline, &bitmap) != 0) f->has_failed = true;
        pen += glyph->advance.x;
    }
}
