#ifndef RELIEF_IO_SPELLING_H
#define RELIEF_IO_SPELLING_H

/* Looks for the name that a mistyped one was meant to be. */
typedef struct spelling {
    const char *typed, *nearest;
    int length, distance; /* `nearest` may be the section at the start of a longer name */
} spelling;

void relief_spelling_consider(spelling *search, const char *name);

#endif
