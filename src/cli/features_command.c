// htscan features: what Shapley ensemble boosting sees of a design, or Hasegawa's features of each net.
#include <csv.h>

#include "cli/input.h"
#include "cli/output.h"
#include "detect/design_features.h"

static const Option OPTIONS[] = {
    CHOICE_OPTION("--format", "csv|text|json", "the form of the result; text is CSV too"),
    FLAG_OPTION("--nets", "a row of 51 features for each net, instead of one row for the design"),
    END_OF_OPTIONS,
};

// Rows go straight to their final form, as a million nets would be costly to hold twice.
typedef struct {
    const char *const *columns;
    size_t column_count;
    const char *key;
    bool is_json;
    size_t rows;
    Text text;
} Listing;

// A spreadsheet would take a cell that starts with = + - or @ for a formula, even in quotes.
static void append_csv_name(Text *text, const char *name) {
    Text cell = {0};
    text_add(&cell, *name && strchr("=+-@\t", *name) ? "'" : "");
    text_append_printable(&cell, name, strlen(name));
    array_reserve(text, text->count + 2 * cell.count + 2);
    if (strpbrk(text_string(&cell), "\",;"))
        text->count +=
            csv_write(text->items + text->count, text->capacity - text->count, cell.items, cell.count);
    else
        text_append(text, cell.items, cell.count);
    array_free(&cell);
}

static void add_row(Listing *listing, const char *name, const float *values) {
    Text *text = &listing->text;
    if (listing->is_json) {
        json_t *row = json_pack("{so}", listing->key, json_text(name));
        for (size_t i = 0; i < listing->column_count; i++)
            json_object_set_new(row, listing->columns[i], json_number(values[i]));
        text_add(text, listing->rows++ ? "," : "");
        json_finish(text, row, JSON_COMPACT);
        return;
    }
    append_csv_name(text, name);
    for (size_t i = 0; i < listing->column_count; i++) {
        bool is_digit = values[i] >= 0 && values[i] <= 9 && values[i] == (float)(int)values[i]; // most are
        if (is_digit)
            text_append(text, (char[]){',', (char)('0' + (int)values[i])}, 2);
        else
            text_format(text, ",%.9g", values[i]);
    }
    text_add(text, "\n");
}

static void begin(Listing *listing) {
    text_add(&listing->text, listing->is_json ? "{\"rows\": [\n" : listing->key);
    for (size_t i = 0; !listing->is_json && i < listing->column_count; i++)
        text_format(&listing->text, ",%s%s", listing->columns[i], i + 1 < listing->column_count ? "" : "\n");
}

// An input by its port, a gate's output by gate and pin, and anything else by a signal that names it.
static void append_net_name(Text *text, const Design *design, const GraphNet *net, const Map *signals) {
    const Circuit *circuit = &design->circuit;
    const Names *names = &design->workspace.names;
    uint32_t index = map_get(signals, net->node);
    const Signal *signal = index == MAP_ABSENT ? NULL : &circuit->signals.items[index];
    if (signal)
        circuit_append_path(text, circuit, names, signal->scope, signal->name, '/');
    else if (net->is_input)
        text_add(text, names_text(names, circuit->ports.items[circuit_node(circuit, net->node)->data].name));
    if (net->is_input && circuit_width(circuit, net->node) > 1) {
        int64_t step = signal && signal->left < signal->right ? -1 : 1;
        text_format(text, "[%lld]", (long long)((signal ? signal->right : 0) + step * net->bit));
    }
    if (signal || net->driver >= circuit->gates.count)
        return;
    const Gate *gate = &circuit->gates.items[net->driver];
    circuit_append_path(text, circuit, names, gate->scope, gate->name, '/');
    for (const Pin *pin = circuit->pins.items + gate->first_pin, *end = pin + gate->pin_count; pin < end;
         pin++)
        if (pin->is_output && pin->node == net->node && pin->name)
            text_format(text, ".%s", names_text(names, pin->name));
}

static void list_nets(Listing *listing, const Design *design) {
    const char *columns[NET_FEATURE_COUNT];
    for (NetFeature feature = 0; feature < NET_FEATURE_COUNT; feature++)
        columns[feature] = net_feature_name(feature);
    *listing = (Listing){columns, NET_FEATURE_COUNT, "net", .is_json = listing->is_json};
    begin(listing);
    Map signals = {0};
    for (uint32_t i = 0; i < design->circuit.signals.count; i++)
        map_intern(&signals, design->circuit.signals.items[i].node, i);
    NetFeatures features;
    net_features_prepare(&features, &design->circuit);
    NetWalk walk = {0};
    Text name = {0};
    for (uint32_t net = 0; net < features.graph.nets.count; net++) {
        float row[NET_FEATURE_COUNT];
        net_features_of(&features, net, &walk, row);
        name.count = 0;
        append_net_name(&name, design, &features.graph.nets.items[net], &signals);
        add_row(listing, text_string(&name), row);
    }
    listing->columns = NULL;
    array_free(&name);
    net_walk_free(&walk);
    net_features_free(&features);
    map_free(&signals);
}

static bool list_design(Listing *listing, Design *design, uint64_t seed) {
    Logic logic;
    if (!logic_derive(&logic, &design->circuit, &design->workspace))
        return false;
    Controls controls;
    controls_find(&controls, &logic);
    DesignFeatures features;
    design_features(&logic, &controls, seed, &features, 1);
    *listing = (Listing){DESIGN_FEATURE_NAMES, DESIGN_FEATURE_COUNT, "design", .is_json = listing->is_json};
    begin(listing);
    add_row(listing, names_text(&design->workspace.names, design->top), features.values);
    controls_free(&controls);
    logic_free(&logic);
    return true;
}

static Status list_features(Arguments *arguments, Design *design) {
    Listing listing = {.is_json = option_is(arguments, "--format", "json")};
    if (option_given(arguments, "--nets"))
        list_nets(&listing, design);
    else if (!list_design(&listing, design, common_seed(arguments)))
        return STATUS_ERROR;
    size_t unread = design->workspace.diagnostics.unread.count;
    if (listing.is_json) {
        text_add(&listing.text, "], \"unread\": ");
        json_finish(&listing.text, json_unread(&design->workspace), JSON_COMPACT);
        text_add(&listing.text, "}\n");
    } else if (unread) {
        workspace_warning(&design->workspace, "unread", NO_LOCATION,
                          "the features leave out what was not read; `htscan stats` lists it");
    }
    return output_text(arguments, &listing.text);
}

static Status run(Arguments *arguments) {
    return input_run(arguments, LOAD_CIRCUIT, list_features);
}

const Command FEATURES_COMMAND = {
    .name = "features",
    .operands = "INPUT...",
    .summary = "list a design's features as CSV",
    .description =
        "Prints a header and one row with the 55 features that `scan --method seb` judges. Two of them come "
        "from simulation, and so depend on --seed.\n"
        "With --nets, prints the 51 structural features of Hasegawa et al. for every net.",
    .examples = "htscan features core.v --liberty cells.lib\n"
                "htscan features s27.bench --nets -o nets.csv",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
