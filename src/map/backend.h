/* What the mapper asks of a processor: memory, copies, and the loops or launches that run the kernels.
 * Work is queued in order. The first failure is remembered, and `failure` and `finish` report it. */
#ifndef RELIEF_MAP_BACKEND_H
#define RELIEF_MAP_BACKEND_H

#include "map/kernels/output/readout.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum memory_kind {
    WORKING_MEMORY, /* Only kernels and copies touch it. */
    VISIBLE_MEMORY  /* The host may use it too, after `finish`. */
} memory_kind;

typedef struct backend backend;
struct attribute_job;

typedef struct backend_calls {
    /* Gives zeroed memory, or NULL. */
    void *(*allocate)(backend *self, size_t bytes, memory_kind kind);
    void (*release)(backend *self, void *memory, memory_kind kind);
    void (*copy)(backend *self, void *to, const void *from, size_t bytes);
    void (*zero)(backend *self, void *memory, size_t bytes);

    /* Makes room for a frame whose packed pixels or points take `bytes`. */
    bool (*reserve_input)(backend *self, size_t bytes);
    void (*run_frame)(backend *self, const map_data *d, bool input_on_device);

    /* Runs one stage of stages.h. Tests call it for each stage in turn, in place of run_frame. */
    void (*run_stage)(backend *self, const map_data *d, bool input_on_device, int stage);
    void (*read_out)(backend *self, const map_data *d, const readout *request);

    /* Runs the stages of one task of kernels/attributes/stages.h. */
    void (*run_attributes)(backend *self, const map_data *d, const struct attribute_job *job);

    /* `finish` waits for all queued work, and `failure` does not. */
    relief_status (*failure)(backend *self, relief_error *error);
    relief_status (*finish)(backend *self, relief_error *error);
    void (*destroy)(backend *self);
} backend_calls;

struct backend {
    const backend_calls *calls;
    const char *hardware;
    bool is_device;
    bool keeps_threads;   /* A CPU uses all its threads even where one is faster. Tests set it. */
    bool data_is_stale;   /* A device must be sent the map_data again before it reads anything out. */
    size_t staging_bytes; /* The memory for uploads. It is held on the host and on the device alike. */
};

/* A device gets each point as four floats: x, y, z and the time. */
enum { PACKED_POINT_BYTES = 16 };

relief_status relief_cpu_open(const relief_map_config *config, backend **opened, relief_error *error);
relief_status relief_cuda_open(const relief_map_config *config, backend **opened, relief_error *error);

/* The threads of a CPU back end, for other work between its calls. */
struct thread_pool *relief_cpu_pool(backend *self);

#ifdef __cplusplus
}
#endif

#endif
