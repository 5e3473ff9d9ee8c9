#include "cli/features.h"

static bool read_features(const Settings *settings, const char *flag, const StringList *names,
                          FeatureSet *set, Error *error) {
    LIST_EACH(name, names) {
        if (!features_parse(*name, set, error))
            return settings_refuse(settings, flag, *name, error);
    }
    return true;
}

bool features_from_settings(const Settings *settings, FeatureSet *focus, FeatureSet *avoid, Error *error) {
    return read_features(settings, "focus", &settings->focus, focus, error) &&
           read_features(settings, "avoid", &settings->avoid, avoid, error);
}
