// Opens a file, tells its format, and hands it to that format's loader.
#include "image/code.h"
#include "image/macho_loader.h"

#include <errno.h>
#include <sys/stat.h>

enum { LARGEST_FILE_GIB = 16, LARGEST_CODE_GIB = 1 };

typedef struct {
    const char *magic;
    const char *refusal;
} OtherFormat;

static const OtherFormat other_formats[] = {
    {"BC\xc0\xde", "is LLVM bitcode, and has no machine code yet; link it and give the result"},
    {"\xfd\x37zXZ", "is compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it first"},
    {"#!", "is a script, not machine code; read it as text"},
    {"\x1f\x8b", "is compressed with gzip; unpack it first"},
};

static bool starts_with(const uint8_t *bytes, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool load_format(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    if (starts_with(bytes, size, "\177ELF"))
        return elf_load(image, bytes, size, error);
    if (starts_with(bytes, size, "MZ"))
        return pe_load(image, bytes, size, error);
    if (macho_is_file(bytes, size))
        return macho_load(image, bytes, size, error);
    if (coff_is_object(bytes, size))
        return coff_load(image, bytes, size, error);
    for (size_t i = 0; i < G_N_ELEMENTS(other_formats); i++)
        if (starts_with(bytes, size, other_formats[i].magic))
            return error_set(error, "%s", other_formats[i].refusal);
    if (!size || image->index->member)
        return error_set(error, "is %s", size ? "not an object" : "empty");
    return error_set(error, "is not an executable; give an ELF, PE or Mach-O file, or name a raw "
                            "image's processor with --arch");
}

bool image_load_object(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    return load_format(image, bytes, size, error) &&
           (image->kind == IMAGE_OBJECT || error_set(error, "is linked already"));
}

// Firmware may start with anything, and so as a file with a short magic number does.
static bool is_raw(const ImageOptions *options, const uint8_t *bytes, size_t size) {
    if (!options->arch || !size || starts_with(bytes, size, "\177ELF") ||
        macho_is_file(bytes, size) || archive_is_file(bytes, size))
        return false;
    return options->has_base || !(starts_with(bytes, size, "MZ") || coff_is_object(bytes, size));
}

static bool load(Image *image, GError **error) {
    const ImageOptions *options = &image->index->options;
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(image->index->file, &size);
    if (is_raw(options, bytes, size))
        return raw_load(image, bytes, size, error);
    if (options->has_base)
        return error_set(error, "%s",
                         options->arch ? "has addresses of its own; leave out --base"
                                       : "--base is for raw images, which need --arch too");
    g_autoptr(GString) names = g_string_new(NULL);
    Reader slice = macho_slice(reader_over(bytes, size), options->arch, names);
    if (!archive_is_file(slice.at, reader_left(&slice))) {
        if (!load_format(image, bytes, size, error))
            return false;
    } else {
        image->slices = names->len ? arena_printf(&image->arena, "%s", names->str) : NULL;
        if (!archive_load(image, slice.at, reader_left(&slice), error))
            return false;
    }
    if (options->arch && image->format != IMAGE_MACHO &&
        !raw_names_machine(options->arch, image->machine))
        return error_set(error, "is for %s, not %s; leave out --arch", image->machine_name,
                         options->arch);
    return true;
}

static bool is_within_limit(const Image *image, GError **error) {
    uint64_t code = 0;
    VEC_EACH (section, image->sections)
        code += section->kind == SECTION_CODE && section->bytes ? section->size : 0;
    return code <= (uint64_t)LARGEST_CODE_GIB << 30 ||
           error_set(error, "has more than %d GiB of code, which is the limit", LARGEST_CODE_GIB);
}

static Image *image_new(const char *path, GBytes *file, const ImageOptions *options,
                        GError **error) {
    Image *image = g_new0(Image, 1);
    image->path = arena_printf(&image->arena, "%s", path);
    image->index = ARENA_NEW(&image->arena, ImageIndex, 1);
    image->index->file = file;
    image->index->options = *options;
    if (!load(image, error) || !is_within_limit(image, error)) {
        g_prefix_error(error, "%s: ", path);
        image_close(image);
        return NULL;
    }
    image_read_go(image);
    image_build_index(image);
    if (image->fixed && image->machine != MACHINE_OTHER)
        image_guess_pointers(image);
    if (image_name_vtables(image))
        image_build_index(image);
    return image;
}

Image *image_open(const char *path, GError **error) {
    return image_open_as(path, &(ImageOptions){0}, error);
}

Image *image_open_as(const char *path, const ImageOptions *options, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        error_set(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, "%s: is %s; give an executable file", path,
                  S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
        return NULL;
    }
    if (status.st_size > (off_t)LARGEST_FILE_GIB << 30) {
        error_set(error, "%s: is larger than %d GiB, which is the limit", path, LARGEST_FILE_GIB);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    return file ? image_new(path, g_mapped_file_get_bytes(file), options, error) : NULL;
}

Image *image_parse(const char *path, const void *bytes, size_t size, GError **error) {
    return image_parse_as(path, bytes, size, &(ImageOptions){0}, error);
}

Image *image_parse_as(const char *path, const void *bytes, size_t size, const ImageOptions *options,
                      GError **error) {
    return image_new(path, g_bytes_new(bytes, size), options, error);
}

GBytes *image_file(const Image *image) {
    return image->index->file;
}

GBytes *image_map_beside(char *path) {
    g_autoptr(GMappedFile) mapped =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    g_free(path);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

void image_keep(Image *image, GBytes *bytes) {
    VEC_PUSH(&image->arena, image->index->kept, bytes);
}

void image_close(Image *image) {
    if (!image)
        return;
    g_clear_pointer(&image->index->names, g_hash_table_unref);
    g_bytes_unref(image->index->file);
    g_bytes_unref(image->index->debug);
    VEC_EACH (kept, image->index->kept)
        g_bytes_unref(*kept);
    arena_free(&image->index->members);
    arena_free(&image->arena);
    g_free(image);
}
