/* Switches a thread to the "C" locale. Numbers in files, pictures and pages must not follow the caller's locale, in
 * which 0.5 may be written "0,5". */
#ifndef RELIEF_BASE_C_LOCALE_H
#define RELIEF_BASE_C_LOCALE_H

#include <locale.h>

/* Returns the previous locale. This cannot fail, because the C library does not allocate the "C" locale. */
static inline locale_t enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); }
static inline void leave_c_locale(const locale_t *previous) { freelocale(uselocale(*previous)); }

/* Uses the "C" locale until the end of the enclosing block. */
#define USE_C_LOCALE __attribute__((cleanup(leave_c_locale), unused)) locale_t previous_locale = enter_c_locale()

#endif
