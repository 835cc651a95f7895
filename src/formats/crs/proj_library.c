/* Finds the functions of PROJ and libgeotiff with dlopen. */
#include "formats/crs/proj_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

/* libgeotiff depends on PROJ, so this one name finds both. PROJ's own name changes with its version.
 * The Python package brings a library that depends on both, and keeps PROJ's database beside it. */
#ifdef RELIEF_BUNDLES_PROJ
#define GEOTIFF_LIBRARY "$ORIGIN/librelief-proj.so"
#define IS_BUNDLED true
#else
#define GEOTIFF_LIBRARY "libgeotiff.so.5"
#define IS_BUNDLED false
#endif

static void ignore_message(void *context, int level, const char *message) {
    (void)context;
    (void)level;
    (void)message;
}

static void *find_function(void *library, const char *name, const char **missing) {
    void *function = dlsym(library, name);
    if (!function) *missing = name;
    return function;
}

relief_status relief_proj_open(proj_library *proj, relief_error *error) {
    if (proj->context) return RELIEF_OK;
    void *library = dlopen(GEOTIFF_LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return FAIL(error, RELIEF_UNAVAILABLE, "its coordinate system needs PROJ and libgeotiff; install them (%s)",
                    dlerror());
    const char *missing = NULL;
#define FIND_FUNCTION(name) proj->name = (__typeof__(proj->name))find_function(library, #name, &missing);
    PROJ_FUNCTIONS(FIND_FUNCTION)
    char folder[PATH_MAX];
    char database[PATH_MAX + sizeof "/proj.db"] = "";
    if (IS_BUNDLED && dlinfo(library, RTLD_DI_ORIGIN, folder) == 0)
        snprintf(database, sizeof database, "%s/proj.db", folder);
    dlclose(library); /* it stays loaded, because of RTLD_NODELETE */
    if (missing) return FAIL(error, RELIEF_UNAVAILABLE, "PROJ or libgeotiff is too old: it lacks %s", missing);

    proj->context = proj->proj_context_create();
    if (!proj->context) return OUT_OF_MEMORY(error);
    proj->proj_log_func(proj->context, NULL, ignore_message);
    if (*database) proj->proj_context_set_database_path(proj->context, database, NULL, NULL);
    if (!proj->proj_context_get_database_path(proj->context))
        return FAIL(error, RELIEF_UNAVAILABLE, "PROJ cannot open its database, proj.db; install it, or set PROJ_DATA");
    return RELIEF_OK;
}

void relief_proj_close(proj_library *proj) {
    if (proj->context) proj->proj_context_destroy(proj->context);
    proj->context = NULL;
}
