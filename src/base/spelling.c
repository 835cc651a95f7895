/* Finds the known name with the smallest edit distance from a mistyped one. */
#include "base/spelling.h"

#include <ctype.h>

#include "base/portable.h"

enum { MAX_NAME_LENGTH = 64 }; /* characters; no known name is longer, so the rest of a text is ignored */

/* The Levenshtein distance from `typed` to the first `length` characters of `name`. Letter case is ignored. */
static int edit_distance(const char *typed, const char *name, int length) {
    int row[MAX_NAME_LENGTH + 1] = {0};
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < MAX_NAME_LENGTH && typed[i]; i++) {
        int diagonal = row[0];
        row[0]++;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (tolower((unsigned char)typed[i]) != tolower((unsigned char)name[j - 1]));
            diagonal = row[j];
            row[j] = min_int(replaced, min_int(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* For "robot.max_step" this is "max_step". */
static const char *without_section(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static void keep_if_nearer(spelling *search, const char *name, int length, int distance) {
    if (search->nearest && distance >= search->distance) return;
    search->nearest = name;
    search->length = length;
    search->distance = distance;
}

void relief_spelling_consider(spelling *search, const char *name) {
    int length = (int)strnlen(name, MAX_NAME_LENGTH);
    keep_if_nearer(search, name, length, edit_distance(search->typed, name, length));

    int section_length = (int)strcspn(name, ".");
    keep_if_nearer(search, name, section_length, edit_distance(search->typed, name, section_length));

    /* The right key in the wrong section counts as one more edit. */
    const char *key = without_section(name);
    int key_length = length - (int)(key - name);
    keep_if_nearer(search, name, length, 1 + edit_distance(without_section(search->typed), key, key_length));
}
