// What random simulation showed of a design's named signals, as text or JSON.
#pragma once

#include "analysis/profile.h"
#include "report/json_values.h"

typedef struct {
    const Logic *logic;
    const Names *names;
    const Controls *controls;
    const Profile *profile;
    const Profile *test_profile; // with scan enables random; NULL without any
    const float *rarity;         // of `profile`
    double rare_below;           // a bit is rare if one of its values has a lower probability
    bool lists_all;              // else only the rare bits
} Activity;

void activity_text(Text *text, const Activity *activity);
json_t *activity_json(const Activity *activity);
