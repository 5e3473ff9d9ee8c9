// From Settings to the generator's features, for the commands that take --focus and --avoid.
#pragma once

#include "cli/settings.h"
#include "gen/features.h"

// Adds what the two flags name to the two sets.
bool features_from_settings(const Settings *settings, FeatureSet *focus, FeatureSet *avoid, Error *error);
