/* Describing a subcommand, and reading its flags. */
#ifndef RELIEF_CLI_ARGUMENTS_H
#define RELIEF_CLI_ARGUMENTS_H

#include <jansson.h>
#include <relief/relief.h>

#include "base/error.h"

enum { MAX_FLAGS = 32, MAX_SETTINGS = 256 }; /* of one subcommand; on one command line */
enum { MAX_ROS_WORDS = 1024 };

typedef struct flag {
    const char *name;
    const char *value; /* as the help shows it, or NULL if the flag takes none. "FILE..." marks the name of a file. */
    const char *help;
    const char *setting; /* if not NULL, the flag is short for --set with this key */
} flag;

/* These flags mean the same in every subcommand. */
// clang-format off
#define FOLDER_FLAG {"output", "DIR", "the folder to write; -o for short", NULL}
#define FILE_FLAG {"output", "FILE", "the file to write, or - for standard output; -o for short", NULL}
#define CONFIG_FLAG {"config", "FILE", "a YAML file of settings", NULL}
#define SET_FLAG {"set", "KEY=VALUE", "one setting, over those of any file; `relief settings` lists them", NULL}
#define THREADS_FLAG {"threads", "N", "CPU threads; the default is 1", "compute.threads"}
#define BACKEND_FLAG {"backend", "cpu|cuda", "where to compute; the default is cpu", "compute.backend"}
#define PICTURE_FLAG {"picture", "FILE.png", "draw the result", NULL}
#define HTML_FLAG {"html", "FILE.html", "write a page to explore the result in", NULL}
#define JSON_FLAG {"json", NULL, "print the outcome as JSON", NULL}
#define STILL_FLAG {"still", NULL, "the sensors stood still: map without poses", NULL}
#define IGNORE_POSES_FLAG {"ignore-poses", NULL, "find the poses from the lidar, even if there are others", NULL}
#define TRUST_FLAG {"trust-rig", NULL, "go on even if the frames suggest that the rig or the poses are wrong", NULL}
#define SAVE_FLAG {"save", "FILE", "save the mapper and its survey, if the run succeeds", NULL}
#define RESUME_FLAG {"resume", "FILE", "go on from a saved state", NULL}
#define ROS_FLAG {"ros-args", NULL, "what follows, up to --, is as for any ROS 2 node: -r, -p and --params-file", NULL}
#define UNTIL_FLAG {"until", "S", "stop S seconds after the first pose", NULL}
#define RECORDING_FLAGS UNTIL_FLAG, STILL_FLAG, CONFIG_FLAG, SET_FLAG, THREADS_FLAG, BACKEND_FLAG
// clang-format on

typedef struct arguments arguments;

typedef struct subcommand {
    const char *name;
    const char *summary;
    const char *usage;
    const char *example;
    const flag *flags; /* ends with a NULL name */
    enum { NO_INPUT, NEEDS_INPUT, MAY_HAVE_INPUT } input;
    relief_status (*run)(const arguments *args, relief_error *error);
} subcommand;

struct arguments {
    const subcommand *command;
    bool wants_help;    /* if so, the rest was not read */
    const char *input;  /* NULL if there is none */
    const char *output; /* the value of --output, or NULL */
    bool json;
    const char *values[MAX_FLAGS];      /* in the order of the subcommand's flags */
    const char *settings[MAX_SETTINGS]; /* as "key=value" */
    size_t setting_count;
    const char *ros_words[MAX_ROS_WORDS]; /* those after --ros-args */
    size_t ros_word_count;
    char value_storage[MAX_FLAGS][256]; /* for values and settings that are not words of the command line */
};

void print_help(const subcommand *command);
relief_status refuse_no_input(const subcommand *command, relief_error *error);

/* The first word is the subcommand's name. */
relief_status read_arguments(const subcommand *command, int count, char **words, arguments *args, relief_error *error);

/* Gives NULL if the flag was not given, and an empty text for a flag that takes no value. */
const char *flag_text(const arguments *args, const char *name);

/* Refuses if the flag was not given. */
relief_status require_flag(const arguments *args, const char *name, relief_error *error);

/* Reads `count` finite numbers with commas between them. Without the flag, `values` stay as they are. */
relief_status flag_numbers(const arguments *args, const char *name, int count, double *values, relief_error *error);

/* Applies --config, and then --set and the flags that are short for it. */
relief_status apply_settings(const arguments *args, const relief_setting *table, void *config, relief_error *error);

/* The same for a command that also reads the robot's description, and so takes a whole rig.yaml as its file. */
relief_status apply_robot_settings(const arguments *args, const relief_setting *table, void *config,
                                   relief_robot_description *robot, relief_error *error);

/* Gives the last name of a path. A page may be shared, so its title must not show the rest. */
const char *title_of(const char *path);

/* Prints and frees `value`, which is NULL if building it failed. */
relief_status print_json(json_t *value, relief_error *error);

#endif
