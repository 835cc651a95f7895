/* The choice between the pool's threads and the caller alone, on made-up times. */
#include "map/cpu/thread_trial.h"
#include "support.h"

/* Counts the frames of one period that work alone. A frame that changes ways pays for it, and every fourth
 * is slow. */
static int frames_alone(thread_trial *trial, uint64_t threaded, uint64_t alone, int first_slow) {
    enum { CHANGE = 1000, SLOW = 100000, SLOW_EVERY = 4 };
    int count = 0;
    bool was_alone = false;
    for (int frame = 0; frame < TRIAL_PERIOD; frame++) {
        bool is_alone = should_work_alone(trial);
        uint64_t delay = (is_alone != was_alone ? CHANGE : 0) + (frame % SLOW_EVERY == first_slow ? SLOW : 0);
        note_frame_time(trial, (is_alone ? alone : threaded) + delay);
        was_alone = is_alone;
        count += is_alone;
    }
    return count;
}

TEST(nearly_all_frames_go_the_faster_way_as_the_load_changes) {
    thread_trial trial = {0};
    for (int first_slow = 0; first_slow < 4; first_slow++) {
        assert_in_range(frames_alone(&trial, 300, 400, first_slow), 1, TRIAL_PERIOD / 20);
        assert_in_range(frames_alone(&trial, 500, 400, first_slow), TRIAL_PERIOD * 19 / 20, TRIAL_PERIOD - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nearly_all_frames_go_the_faster_way_as_the_load_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
