#include "base/spelling.h"

#include <ctype.h>

#include "base/portable.h"

enum { LONGEST = 64 };

static int edit_distance(const char *a, const char *b, int length) {
    int row[LONGEST + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < LONGEST && a[i]; i++)
        for (int j = 1, diagonal = row[0]++; j <= length; j++) {
            int replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = min_int(replaced, min_int(row[j], row[j - 1]) + 1);
        }
    return row[length];
}

static const char *last_part(const char *name) { return strrchr(name, '.') ? strrchr(name, '.') + 1 : name; }

static void offer(spelling *search, const char *name, int length, int distance) {
    if (!search->nearest || distance < search->distance)
        search->nearest = name, search->length = length, search->distance = distance;
}

void relief_spelling_consider(spelling *search, const char *name) {
    int length = (int)strnlen(name, LONGEST), section = (int)strcspn(name, "."), tail = (int)(last_part(name) - name);
    offer(search, name, length, edit_distance(search->typed, name, length));
    offer(search, name, section, edit_distance(search->typed, name, section));
    /* The right name in the wrong section is a near miss too. */
    offer(search, name, length, 1 + edit_distance(last_part(search->typed), name + tail, length - tail));
}
