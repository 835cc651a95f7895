/* The rules are those of ROS 2's design articles on topic names and on remapping. */
#include "ros/names/names.h"

#include <string.h>

void relief_expand_name(const ros_names *names, const char *name, ros_name expanded) {
    *expanded = '\0';
    if (*name != '/') {
        append_to_name(expanded, names->space);
        append_to_name(expanded, "/");
    }
    if (*name == '~') {
        append_to_name(expanded, names->node);
        name++;
    }
    append_to_name(expanded, name);
}

void relief_resolve_name(const ros_names *names, const char *name, ros_name resolved) {
    ros_name expanded;
    relief_expand_name(names, name, expanded);
    const remap_rule *rules = names->rules.data;
    for (size_t i = 0; i < names->rules.size / sizeof *rules; i++) {
        ros_name from;
        relief_expand_name(names, rules[i].from, from);
        if (strcmp(from, expanded) != 0) continue;
        relief_expand_name(names, rules[i].to, resolved);
        return;
    }
    memcpy(resolved, expanded, strlen(expanded) + 1);
}

bool relief_is_remapped(const ros_names *names, const char *name) {
    ros_name expanded;
    ros_name resolved;
    relief_expand_name(names, name, expanded);
    relief_resolve_name(names, name, resolved);
    return strcmp(expanded, resolved) != 0;
}

bool relief_is_in_namespace(const char *name, const char *space) {
    size_t length = strlen(space);
    return strncmp(name, space, length) == 0 && name[length] == '/';
}
