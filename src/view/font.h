/* The pictures' font, DejaVu Sans, read by FreeType.
 * The font is built into the library, and fontconfig is not used. So no time goes into searching for fonts, and a
 * picture does not depend on the fonts or the settings of the machine. */
#ifndef RELIEF_VIEW_FONT_H
#define RELIEF_VIEW_FONT_H

#include <relief/base.h>

typedef struct font font;

/* A line of text fits in this many pixels above and below its baseline. */
enum { FONT_ASCENT = 18, FONT_DESCENT = 6 };

relief_status relief_font_open(font **opened, relief_error *error);
void relief_font_close(font *f);

/* True if memory ran out at any time since the font was opened. Letters may then be missing. */
bool relief_font_has_failed(const font *f);

/* Text is UTF-8. Invalid bytes, and characters that the font lacks, show as U+FFFD. The width is in pixels, and
 * counting stops once it reaches `limit`. */
int relief_font_text_width(font *f, const char *text, int limit);

/* Writes the text's coverage, from 0 to 255, into a zeroed mask of FONT_ASCENT + FONT_DESCENT rows. */
void relief_font_render(font *f, const char *text, uint8_t *mask, int width, int stride);

#endif
