/* The state of a mapper and its survey as a series of named arrays, for keeping in storage of your own.
 * To keep it in a file, use relief/mapping.h. Call these from the thread that is using the mapper. */
#ifndef RELIEF_ARCHIVE_H
#define RELIEF_ARCHIVE_H

#include <relief/survey.h>

/* Files hold these numbers, so they never change. */
typedef enum relief_value_type {
    RELIEF_VALUE_BOOL,
    RELIEF_VALUE_U8,
    RELIEF_VALUE_U16,
    RELIEF_VALUE_U32,
    RELIEF_VALUE_U64,
    RELIEF_VALUE_I32,
    RELIEF_VALUE_I64,
    RELIEF_VALUE_F32,
    RELIEF_VALUE_F64
} relief_value_type;

RELIEF_API size_t relief_value_bytes(relief_value_type type);

typedef struct relief_array {
    const char *name;
    relief_value_type type;
    void *values;
    size_t rows, columns;
    size_t row_bytes; /* from one row to the next */
    bool is_optional; /* when loading, it may be absent, and then keeps its values */
} relief_array;

typedef struct relief_archive relief_archive;

struct relief_archive {
    bool is_loading;

    /* Saves the array, or loads it. Arrays are asked for in the order that they were saved. */
    relief_status (*exchange)(relief_archive *self, const relief_array *array);

    relief_status status; /* starts as RELIEF_OK; after a failure nothing more is exchanged */
    relief_error *error;  /* may be NULL */
};

/* Saves a mapper, or loads into one that has had no frame and whose window is the saved one's.
 * If the robot's limits differ, what is loaded is graded again. Arrays that earlier releases saved load too: the first
 * one tells the versions apart, and none is optional.
 * When loading, `places` gives each saved sensor's number in this mapper, or -1; NULL keeps the numbers.
 * A mapper or survey that failed to load can only be destroyed. */
RELIEF_API relief_status relief_map_archive(relief_map *map, const int *places, relief_archive *archive);

/* Arrays of version 1 do not hold the robot's limits, so relief_map_archive takes them to be this mapper's.
 * Use this call if they were others. Later versions ignore `saved_robot`. */
RELIEF_API relief_status relief_map_archive_from(relief_map *map, const relief_robot *saved_robot, const int *places,
                                                 relief_archive *archive);

/* Saves or loads its survey, after the mapper. Drain the survey before saving either. */
RELIEF_API relief_status relief_survey_archive(relief_survey *survey, relief_archive *archive);

/* Saves only those parts of a survey that have changed since this call last succeeded; the first call saves all.
 * `begin_part` is called before each part's arrays. The newest copy of every part, in the order of their numbers, is
 * what relief_survey_archive saves and loads. */
RELIEF_API relief_status relief_survey_archive_changes(relief_survey *survey,
                                                       void (*begin_part)(relief_archive *archive, uint32_t number),
                                                       relief_archive *archive);

#endif
