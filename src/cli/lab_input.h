// What `train` and `eval` share: from manifests and options to an experiment.
#pragma once

#include "cli/command.h"
#include "lab/experiment.h"

// clang-format off
#define LAB_OPTIONS                                                                                          \
    CHOICE_OPTION("--method", "auto|" METHOD_NAMES, "auto is the default detector for the designs' level"),  \
    LIST_OPTION("--set", "NAME=VALUE", "change a setting of the method"),                                    \
    FLAG_OPTION("--list-settings", "list the settings of --method, and stop"),                               \
    CHOICE_OPTION("--format", "text|json|html", "form of the result"),                                       \
    TEXT_OPTION("--plot-dir", "DIR", "write the plots of the HTML page here too, as SVG")
// clang-format on

Status lab_list_settings(Arguments *arguments);
// Reads the manifests that are the operands, then those that are only to be tested. The caller frees the
// experiment in any case. These return false after saying what is wrong.
bool lab_read_manifests(Experiment *experiment, Arguments *arguments, StringArray only_tested);
// Reads the designs, and warns of each that cannot be used.
bool lab_prepare(Experiment *experiment, Arguments *arguments);
