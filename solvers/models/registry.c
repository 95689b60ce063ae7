#include "models/model.h"

#include <string.h>

/* Each is a file that defines vb_NAME. The first is the default. */
#define EACH_MODEL(ROW) ROW(auto) ROW(ard) ROW(bgig) ROW(gig) ROW(double_lomax) ROW(hybrid)

#define DECLARE(name) extern const vb_model vb_##name;
#define ADDRESS(name) &vb_##name,
EACH_MODEL(DECLARE)
static const vb_model *const models[] = {EACH_MODEL(ADDRESS)};

const vb_model *vb_model_at(size_t index) {
    return index < sizeof models / sizeof(const vb_model *) ? models[index] : NULL;
}

const vb_model *vb_model_named(const char *name) {
    const vb_model *model;
    for (size_t i = 0; (model = vb_model_at(i)); i++)
        if (strcmp(model->name, name) == 0)
            break;
    return model;
}

const char *vb_model_name(const vb_model *model) {
    return model->name;
}

const char *vb_model_summary(const vb_model *model) {
    return model->summary;
}

/* What stands in for auto on each kind of signal. */
static const vb_model *const auto_by_kind[] = {
    [VB_KIND_SPARSE] = &vb_auto,
    [VB_KIND_WAVEFORM] = &vb_waveform,
    [VB_KIND_IMAGE] = &vb_image,
};

const vb_model *vb_model_for(const vb_problem *problem, const vb_settings *settings) {
    size_t kind = vb_setting(settings, &vb_kind);
    if (kind == VB_KIND_SPARSE || vb_setting(settings, &vb_basis) > 0 || problem->dictionary)
        return settings->model;
    return settings->model == &vb_auto ? auto_by_kind[kind] : NULL;
}
