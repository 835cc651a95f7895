/* A pen font. A glyph is strokes parted by spaces, and a stroke is points of two digits: x from 0 to 4, and y from 0
 * to 9, with the baseline at 2 and small letters reaching 7. */
#include "view/canvas.h"

#define UNIT 1.6f /* pixels */

static const char *const glyphs[128] = {
    ['a'] = "17374642 451504031242",
    ['b'] = "09023243463707",
    ['c'] = "471706031242",
    ['d'] = "49421203061747",
    ['e'] = "044446371706031242",
    ['f'] = "12182949 0737",
    ['g'] = "47413010 471706031242",
    ['h'] = "0902 07374642",
    ['i'] = "172722 1232 2929",
    ['j'] = "2737312010 3939",
    ['k'] = "0902 4704 1542",
    ['l'] = "1929233242",
    ['m'] = "0207374642 2722",
    ['n'] = "0207374642",
    ['o'] = "173746433212030617",
    ['p'] = "00073746433202",
    ['q'] = "40471706031242",
    ['r'] = "1712 152747",
    ['s'] = "4717061534433202",
    ['t'] = "1913223242 0737",
    ['u'] = "0703124247",
    ['v'] = "072247",
    ['w'] = "0712253247",
    ['x'] = "0742 0247",
    ['y'] = "0722 47211000",
    ['z'] = "07470242",
    ['0'] = "193948433212030819",
    ['1'] = "182922 1232",
    ['2'] = "0819394846030242",
    ['3'] = "08193948473626 364543321203",
    ['4'] = "32390444",
    ['5'] = "4909063645433202",
    ['6'] = "39290703123243453606",
    ['7'] = "094912",
    ['8'] = "16070819394847361605031232434536",
    ['9'] = "12224448391908061545",
    ['.'] = "2222",
    [','] = "2211",
    ['-'] = "1535",
    [':'] = "2222 2626",
    ['('] = "39272331",
    [')'] = "19272311",
};

void relief_canvas_text(canvas *c, spot start, colour ink, const char *text) {
    for (; *text; text++, start.x += LETTER_WIDTH) {
        spot last = {0, 0};
        bool pen_down = false;
        for (const char *p = glyphs[*text & 127]; p && *p; p += 2) {
            if (*p == ' ') p++, pen_down = false;
            spot next = {start.x + UNIT * (float)(p[0] - '0'), start.y - UNIT * (float)(p[1] - '2')};
            if (pen_down) relief_canvas_line(c, last, next, last.x == next.x && last.y == next.y ? 2.2f : 1.3f, ink);
            last = next, pen_down = true;
        }
    }
}
