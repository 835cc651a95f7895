/* Why no map is coming out. */
#include <math.h>
#include <time.h>

#include "base/portable.h"
#include "jobs/mapping/drops.h"
#include "jobs/node/node.h"

#define PATIENCE 1.2 /* seconds without a map */
#define REPORT_PERIOD 0.5

static bool names_silent_topic(const relief_node *n, relief_error *why) {
    const catalog *c = &n->feed.catalog;
    for (int i = 0; i < topic_count(c); i++) {
        const heard_topic *t = topic_at(c, i);
        if (t->is_read || !is_range_kind(t->kind)) continue;
        relief_error_set(why,
                         "%s has a publisher, but no message has arrived whole with data in it; large ones need a "
                         "larger net.core.rmem_max",
                         t->name);
        return true;
    }
    return false;
}

static void explain_unwired(const relief_node *n, relief_error *why) {
    if (!n->offers)
        relief_error_set(why, "nothing is published in ROS domain %d; check ROS_DOMAIN_ID and ROS_LOCALHOST_ONLY",
                         relief_bus_domain(n->bus));
    else if (n->trial.file.rig.sensor_count || !names_silent_topic(n, why))
        *why = n->unwired;
}

static void explain_waste(relief_node *n, relief_error *why) {
    relief_frame_report report = {0};
    relief_map_report(relief_mapping_map(n->mapping), &report, NULL);
    uint64_t dropped[RELIEF_DROP_COUNT];
    for (int k = 0; k < RELIEF_DROP_COUNT; k++)
        dropped[k] = report.dropped[k];
    relief_drop cause = leading_drop(dropped);
    relief_error_set(why, "no return is used: %u of the %u on %s %s", report.dropped[cause], report.returns,
                     n->feed.wiring.file.sensors[n->last_sensor].topic, relief_drop_label(cause).meaning);
}

static void explain(relief_node *n, double now, relief_error *why) {
    const feed *f = &n->feed;
    double first, newest;
    if (now - n->damaged_at < PATIENCE)
        *why = n->damage;
    else if (!f->is_wired)
        explain_unwired(n, why);
    else if (now - n->mapped_at < PATIENCE)
        explain_waste(n, why);
    else if (now - n->heard_at < PATIENCE) {
        relief_feed_pose_times(f, &first, &newest);
        relief_error_set(why, "the frames have no pose: their stamps are at %.3f s, and the newest pose is of %.3f s",
                         f->waiting ? f->queue[f->waiting - 1]->range.header.stamp : f->unplaced_stamp, newest);
    } else {
        relief_error_set(why, "no frame has arrived on");
        for (int i = 0; i < f->wiring.file.rig.sensor_count; i++)
            relief_error_append(why, " %s", f->wiring.file.sensors[i].topic);
    }
}

relief_status relief_node_report(relief_node *n, double now, relief_error *error) {
    bool was_well = !*n->problem.message;
    *n->problem.message = '\0';
    if (now - fmax(n->useful_at, n->started) > PATIENCE) explain(n, now, &n->problem);
    bool is_well = !*n->problem.message;
    if (now < n->next_report && is_well == was_well) return RELIEF_OK;
    n->next_report = now + REPORT_PERIOD;

    relief_node_info info = relief_node_describe(n);
    const diagnostic_value values[] = {{"frames", n->mapping ? (double)relief_mapping_sum_up(n->mapping)->frames : 0},
                                       {"dropped", (double)info.dropped},
                                       {"without_pose", (double)info.without_pose},
                                       {"damaged", (double)info.damaged},
                                       {"delay_ms", round(1e5 * info.delay) / 100}};
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    stamp at = {(double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec, ""};
    const char *message = !is_well ? info.problem : n->useful_at > n->started ? "mapping" : "starting";
    TRY(relief_encode_diagnostics(&n->message, at, is_well, message, values, LENGTH(values), error));
    relief_bus_send(n->bus, SENT_DIAGNOSTICS, &n->message);
    return RELIEF_OK;
}
