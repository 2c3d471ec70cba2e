#include "common/config/file.h"

#include "common/base/text.h"
#include "common/config/syntax.h"

#define MAX_FILE_BYTES ((size_t)1024 * 1024)

GArray *config_text_read(const char *text, config_root_reader read, void *result, GError **error)
{
    if (strlen(text) > MAX_FILE_BYTES) {
        error_report(error, ERROR_TOO_LARGE, "the file is over the limit of 1 MiB");
        return NULL;
    }
    g_autoptr(json_object) root = config_syntax_parse(text, error);
    if (!root)
        return NULL;
    g_autoptr(GArray) memory = config_memory_new();
    struct config_reader reader = {memory, NULL};
    read((struct node){&reader, root, ""}, result);
    if (!reader.mistake)
        return g_steal_pointer(&memory);
    g_propagate_error(error, reader.mistake);
    return NULL;
}

GArray *config_file_read(const char *path, config_root_reader read, void *result, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return NULL;
    GArray *memory = config_text_read(text, read, result, error);
    if (!memory)
        g_prefix_error(error, "%s: ", path);
    return memory;
}
