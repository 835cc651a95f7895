/* A mailbox for one sample, and the thread that empties it. */
#include "ros/dds/sender.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct background_sender {
    dds_entity_t writer;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct ddsi_serdata *waiting; /* or NULL */
    bool is_ending;
    atomic_bool has_subscriber;
};

/* Gives NULL when the thread is to end. */
static struct ddsi_serdata *next_sample(background_sender *sender) {
    pthread_mutex_lock(&sender->lock);
    while (!sender->waiting && !sender->is_ending)
        pthread_cond_wait(&sender->changed, &sender->lock);
    struct ddsi_serdata *sample = sender->waiting;
    sender->waiting = NULL;
    pthread_mutex_unlock(&sender->lock);
    return sample;
}

static void *send_until_ended(void *context) {
    background_sender *sender = context;
    for (struct ddsi_serdata *sample = next_sample(sender); sample; sample = next_sample(sender))
        dds_writecdr(sender->writer, sample);
    return NULL;
}

static void replace_waiting(background_sender *sender, struct ddsi_serdata *sample, bool is_ending) {
    pthread_mutex_lock(&sender->lock);
    struct ddsi_serdata *older = sender->waiting;
    sender->waiting = sample;
    sender->is_ending = is_ending;
    pthread_mutex_unlock(&sender->lock);
    pthread_cond_signal(&sender->changed);
    if (older) ddsi_serdata_unref(older);
}

static void note_subscribers(dds_entity_t writer, const dds_publication_matched_status_t status, void *context) {
    (void)writer;
    background_sender *sender = context;
    sender->has_subscriber = status.current_count > 0;
}

static void watch_subscribers(background_sender *sender) {
    dds_listener_t *listener = dds_create_listener(sender);
    dds_lset_publication_matched(listener, note_subscribers);
    dds_set_listener(sender->writer, listener);
    dds_delete_listener(listener);
    if (dds_get_matched_subscriptions(sender->writer, NULL, 0) > 0) sender->has_subscriber = true;
}

bool relief_sender_has_subscriber(const background_sender *sender) { return sender->has_subscriber; }

background_sender *relief_sender_create(dds_entity_t writer) {
    background_sender *sender = malloc(sizeof *sender);
    if (!sender) return NULL;
    *sender =
        (background_sender){.writer = writer, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&sender->thread, NULL, send_until_ended, sender) != 0) {
        free(sender);
        return NULL;
    }
    watch_subscribers(sender);
    return sender;
}

void relief_sender_destroy(background_sender *sender) {
    if (!sender) return;
    replace_waiting(sender, NULL, true);
    pthread_join(sender->thread, NULL);
    dds_set_listener(sender->writer, NULL);
    pthread_cond_destroy(&sender->changed);
    pthread_mutex_destroy(&sender->lock);
    free(sender);
}

void relief_sender_post(background_sender *sender, struct ddsi_serdata *sample) {
    replace_waiting(sender, sample, false);
}
