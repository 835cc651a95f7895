#include "view/live/mailbox.h"

#include "base/clock.h"
#include "base/portable.h"

double relief_mailbox_clock(void) { return 1e-9 * (double)nanoseconds_now(); }

void relief_mailbox_create(mailbox *box) { pthread_mutex_init(&box->lock, NULL); }

void relief_mailbox_destroy(mailbox *box) {
    for (int i = 0; i < LENGTH(box->letters); i++) {
        relief_buffer_free(&box->letters[i].route);
        for (int sensor = 0; sensor < RELIEF_MAX_SENSORS; sensor++)
            relief_buffer_free(&box->letters[i].returns[sensor].returns);
    }
    pthread_mutex_destroy(&box->lock);
}

letter *relief_mailbox_open(mailbox *box) {
    return pthread_mutex_trylock(&box->lock) == 0 ? &box->letters[box->open_letter] : NULL;
}

void relief_mailbox_close(mailbox *box) {
    box->letters[box->open_letter].is_written = true;
    pthread_mutex_unlock(&box->lock);
}

letter *relief_mailbox_take(mailbox *box) {
    pthread_mutex_lock(&box->lock);
    letter *news = &box->letters[box->open_letter];
    bool is_written = news->is_written;
    if (is_written) box->open_letter = 1 - box->open_letter;
    pthread_mutex_unlock(&box->lock);
    return is_written ? news : NULL;
}

void relief_letter_clear(letter *news) {
    news->is_written = false;
    news->route.size = 0;
    news->leaf_count = 0;
    for (int sensor = 0; sensor < RELIEF_MAX_SENSORS; sensor++)
        news->returns[sensor].number = 0;
}
