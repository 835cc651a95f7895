/* What the mapper asks of a processor: memory, copies, and the loops or launches that run the kernels.
 * Work is queued in order. A failure is remembered, and `finish` reports it. */
#ifndef RELIEF_MAP_BACKEND_H
#define RELIEF_MAP_BACKEND_H

#include "map/kernels/output/readout.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum memory_kind {
    WORKING_MEMORY, /* only kernels and copies touch it */
    VISIBLE_MEMORY  /* the host may read it too, after `finish` */
} memory_kind;

typedef struct backend backend;

typedef struct backend_calls {
    void *(*allocate)(backend *self, size_t bytes, memory_kind kind); /* zeroed, or NULL */
    void (*release)(backend *self, void *memory, memory_kind kind);
    void (*copy)(backend *self, void *to, const void *from, size_t bytes);
    void (*zero)(backend *self, void *memory, size_t bytes);
    bool (*reserve_input)(backend *self, size_t bytes); /* of a frame, once packed */
    void (*run_frame)(backend *self, const map_data *d, bool input_on_device);
    void (*read_out)(backend *self, const map_data *d, const readout *request);
    relief_status (*failure)(backend *self, relief_error *error); /* so far; it does not wait */
    relief_status (*finish)(backend *self, relief_error *error);
    void (*destroy)(backend *self);
} backend_calls;

struct backend {
    const backend_calls *calls;
    const char *hardware;
    bool is_device;
    bool data_is_stale;   /* a device must fetch the frame's description again before it reads anything out */
    size_t staging_bytes; /* that it holds for uploads, on the host and on the device alike */
};

enum { PACKED_POINT_BYTES = 16 };

relief_status relief_cpu_open(const relief_map_config *config, backend **opened, relief_error *error);
void relief_cpu_derive(backend *self, const map_data *d); /* the last stages alone, for the tiles marked as changed */
relief_status relief_cuda_open(const relief_map_config *config, backend **opened, relief_error *error);

#ifdef __cplusplus
}
#endif

#endif
