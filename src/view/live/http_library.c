#include "view/live/http_library.h"

#include <dlfcn.h>

#define HTTP_LIBRARY "libmicrohttpd.so.12"

relief_status relief_http_load(http_library *http, relief_error *error) {
    void *library = dlopen(HTTP_LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return FAIL(error, RELIEF_UNAVAILABLE, "the live view needs libmicrohttpd; install it (%s)", dlerror());
    bool has_all = true;
#define FIND_FUNCTION(name)                                                                                            \
    http->name = (__typeof__(http->name))dlsym(library, #name);                                                        \
    has_all &= http->name != NULL;
    HTTP_FUNCTIONS(FIND_FUNCTION)
    dlclose(library);
    return has_all ? RELIEF_OK : FAIL(error, RELIEF_UNAVAILABLE, HTTP_LIBRARY " is too old for the live view");
}
