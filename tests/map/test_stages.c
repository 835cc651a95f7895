/* Holds each stage to the reads and writes that stages.h declares, and checks that a difference is traced to its stage.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"

#include "lockstep.h"
#include "stepping.h"

static const variant ONE_THREAD = {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, .threads = 1};

/* ---- Watching a stage's accesses ----
 *
 * While a stage runs, the pages of each array allow only what the stage has been seen to do so far. A fault then shows
 * a new kind of access. The handler notes it and allows it, and the stage goes on. */

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static uintptr_t page_below(uintptr_t address) { return address / page_bytes() * page_bytes(); }
static uintptr_t page_above(uintptr_t address) { return page_below(address + page_bytes() - 1); }

/* The linker sends the back end's allocations here, so that no two of them share a page. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    (void)alignment;
    return __real_aligned_alloc(page_bytes(), page_above(bytes));
}
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct watched_pages {
    char *start;
    size_t bytes;
} watched_pages;

static watched_pages watched[ARRAY_COUNT];
static const char *array_names[ARRAY_COUNT];
static volatile array_access observed[STAGE_COUNT][ARRAY_COUNT];
static volatile int running_stage;

/* Layers share pages with their neighbours, so only the pages that lie wholly inside one are watched. */
static watched_pages pages_of(array_view view, bool is_layer) {
    uintptr_t start = (uintptr_t)view.start;
    uintptr_t first = is_layer ? page_above(start) : page_below(start);
    uintptr_t end = is_layer ? page_below(start + view.bytes) : page_above(start + view.bytes);
    if (!view.bytes) return (watched_pages){NULL, 0};
    return (watched_pages){view.start + (ptrdiff_t)(first - start), end - first};
}

static void allow(int array, array_access access) {
    static const int protections[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
    if (watched[array].bytes && mprotect(watched[array].start, watched[array].bytes, protections[access]) != 0) abort();
}

/* A write to a closed array faults twice: first it is taken for a read. */
static void note_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    for (int array = 0; array < ARRAY_COUNT; array++) {
        if ((uintptr_t)info->si_addr - (uintptr_t)watched[array].start >= watched[array].bytes) continue;
        array_access access = observed[running_stage][array] == NO_ACCESS ? READ_ACCESS : WRITE_ACCESS;
        observed[running_stage][array] = access;
        allow(array, access);
        return;
    }
    signal(number, SIG_DFL); /* It is a real fault, and will now end the program. */
}

static void watch_frame(replay *run) {
    for (int array = 0; array < ARRAY_COUNT; array++) {
        array_view view = view_array(run->map, array);
        array_names[array] = view.name;
        watched[array] = pages_of(view, array <= LAST_LAYER);
    }
    array_access allowed[ARRAY_COUNT];
    for (int array = 0; array < ARRAY_COUNT; array++)
        allowed[array] = WRITE_ACCESS;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        if (!frame_has_stage(run, stage)) continue;
        for (int array = 0; array < ARRAY_COUNT; array++)
            if (allowed[array] != observed[stage][array]) allow(array, observed[stage][array]);
        running_stage = stage;
        run_one_stage(run, stage);
        for (int array = 0; array < ARRAY_COUNT; array++)
            allowed[array] = observed[stage][array];
    }
    for (int array = 0; array < ARRAY_COUNT; array++)
        allow(array, WRITE_ACCESS);
}

static void watch_drives(void) {
    struct sigaction before;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO}, &before);
    for (int drive = 0; drive < DRIVES; drive++) {
        replay run;
        assert_true(replay_start(&run, recorded_drive(drive), ONE_THREAD));
        for (int frame = 0; frame < replay_length(run.recording); frame++) {
            prepare_frame(&run, frame);
            watch_frame(&run);
            replay_end_frame(&run);
        }
        replay_stop(&run);
    }
    sigaction(SIGSEGV, &before, NULL);
}

TEST(each_stage_keeps_to_the_reads_and_writes_that_it_declares) {
    watch_drives();
    int faults = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        bool has_written = false;
        for (int array = 0; array < ARRAY_COUNT; array++) {
            array_access access = observed[stage][array];
            has_written |= access == WRITE_ACCESS;
            if (access <= declared_access(stage, array)) continue;
            print_error("%s %s %s, but does not declare that\n", stage_name(stage),
                        access == WRITE_ACCESS ? "writes" : "reads", array_names[array]);
            faults++;
        }
        if (has_written) continue;
        print_error("%s writes nothing on these drives, so they do not test it\n", stage_name(stage));
        faults++;
    }
    assert_int_equal(faults, 0);
}

/* ---- Tracing a difference ---- */

enum { FAULTY_FRAME = 5, FAULTY_X = 101, FAULTY_Y = 37 };

static struct {
    const backend_calls *real_calls;
    relief_map *map;
    const char *stage;
    void (*damage)(const map_data *d);
} fault;

static void run_faulty_stage(backend *self, const map_data *d, bool input_on_device, int stage) {
    fault.real_calls->run_stage(self, d, input_on_device, stage);
    if (fault.map->frames == FAULTY_FRAME + 1 && strcmp(stage_name(stage), fault.stage) == 0) fault.damage(d);
}

/* The two mappers differ in their threads as well, which must not show. */
static difference trace_fault(const char *stage, void (*damage)(const map_data *d)) {
    replay reference;
    replay faulty;
    assert_true(replay_start(&reference, recorded_drive(0), ONE_THREAD));
    assert_true(
        replay_start(&faulty, recorded_drive(0), (variant){RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, .threads = 3}));
    fault.real_calls = faulty.map->backend->calls;
    fault.map = faulty.map;
    fault.stage = stage;
    fault.damage = damage;
    backend_calls faulty_calls = *fault.real_calls;
    faulty_calls.run_stage = run_faulty_stage;
    faulty.map->backend->calls = &faulty_calls;

    difference found;
    assert_true(find_difference(&reference, &faulty, FAULTY_FRAME + 2, &found));
    replay_stop(&reference);
    replay_stop(&faulty);
    assert_int_equal(found.frame, FAULTY_FRAME);
    assert_string_equal(found.stage, stage);
    return found;
}

static void flip_a_bit_of_slope(const map_data *d) {
    word_layer_of(d, SLOPE_Y)[cell_index(d, FAULTY_X, FAULTY_Y)] ^= 1;
}

TEST(one_wrong_bit_of_a_layer_is_traced_to_its_frame_stage_and_cell) {
    difference found = trace_fault("fit_slope", flip_a_bit_of_slope);
    assert_string_equal(found.array, "cell.slope_y");
    assert_non_null(strstr(found.place, "cell (101, 37)"));
}

static void raise_a_column(const map_data *d) { column_at(d, FAULTY_X, FAULTY_Y)->base += 1; }

TEST(a_difference_in_a_ring_buffer_is_traced_to_its_cell) {
    difference found = trace_fault("settle_tile", raise_a_column);
    assert_string_equal(found.array, "state.columns");
    assert_non_null(strstr(found.place, "cell (101, 37)"));
}

static void raise_a_sample(const map_data *d) {
    const uint32_t *list = d->scratch.sample_lists;
    while (*list == 0)
        list++;
    d->scratch.samples[*list].z += 0.001f;
}

TEST(a_wrong_sample_is_found_although_the_threads_order_the_samples) {
    bool is_camera = recorded_drive(0)->frames[FAULTY_FRAME].image.pixels;
    difference found = trace_fault(is_camera ? "link_sample" : "sample_points", raise_a_sample);
    assert_string_equal(found.array, "scratch.sample_lists");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stage_keeps_to_the_reads_and_writes_that_it_declares),
        cmocka_unit_test(one_wrong_bit_of_a_layer_is_traced_to_its_frame_stage_and_cell),
        cmocka_unit_test(a_difference_in_a_ring_buffer_is_traced_to_its_cell),
        cmocka_unit_test(a_wrong_sample_is_found_although_the_threads_order_the_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
