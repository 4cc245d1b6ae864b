// What the .bench and BLIF readers share: one-bit nets that may be read before they are driven.
#pragma once

#include "cells/library.h"

typedef struct {
    Workspace *workspace;
    CellLibrary *library;
    Circuit *circuit;
    NodeId clock;     // a wire for flip-flops that name no clock; made when first needed
    IndexArray nodes; // scratch for nets_place()
} NetReader;

// The nets of one module instance. Release `signals` with map_free().
typedef struct {
    uint32_t scope;
    Map signals; // name -> index in the circuit's signals
} NetScope;

// A net's name, where it stands in the source.
typedef struct {
    Name name;
    Location location;
} NetName;

typedef ARRAY(NetName) NetNames;

NetReader nets_begin(CellLibrary *library, Circuit *circuit, Name module);
NodeId nets_read(NetReader *reader, NetScope *scope, NetName net);
// A second driver is an error.
void nets_drive(NetReader *reader, NetScope *scope, NetName net, NodeId driver);
void nets_add_input(NetReader *reader, NetScope *scope, NetName net);
void nets_add_output(NetReader *reader, NetScope *scope, NetName net);
NodeId nets_clock(NetReader *reader);
// Places a cell whose terminals are one bit wide, with a net for each. An instance without a name gets that
// of its first output.
void nets_place(NetReader *reader, NetScope *scope, const CellBinding *binding, CellInstance instance,
                const NetName *nets);
// Adds the clock port, warns of undriven nets and finishes the circuit. False if an error was recorded.
bool nets_finish(NetReader *reader, NetScope *top);
// Whether reading should go on: the circuit is within its limit and the errors are still few.
bool nets_may_go_on(NetReader *reader, Location location);
