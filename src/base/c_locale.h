/* Numbers in files, pictures and pages must not follow the caller's locale, where 0.5 may be "0,5". Whatever is
 * written through io/folder.h is covered already. */
#ifndef RELIEF_BASE_C_LOCALE_H
#define RELIEF_BASE_C_LOCALE_H

#include <locale.h>

/* For this thread only. The C library hands out a constant for "C", so this cannot fail. */
static inline locale_t enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); }
static inline void leave_c_locale(const locale_t *usual) { freelocale(uselocale(*usual)); }

/* Holds until the end of the block. */
#define USE_C_LOCALE __attribute__((cleanup(leave_c_locale), unused)) locale_t usual = enter_c_locale()

#endif
