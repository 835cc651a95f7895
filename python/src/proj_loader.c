/* This library does nothing but depend on libgeotiff, and so on PROJ. See src/formats/crs/proj_library.c. */
extern const char relief_proj_loader[];
const char relief_proj_loader[] = "";
