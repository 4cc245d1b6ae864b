// Questions about a module that its text alone can answer.
#pragma once

#include "verilog/syntax.h"

// `instance` is NULL for a flat record, and for the type of a port, which may be an interface.
typedef void UseVisitor(void *context, Name type, const SyntaxNode *instance);
// Visits all that the module instantiates but gates, in every branch of its generate constructs.
void syntax_visit_uses(const Syntax *syntax, const SyntaxNode *module, UseVisitor *visit, void *context);

// Equal for items that make the same hardware in the same words, in any workspace. Layout, assertions and
// statements that only print do not count. 0 if nothing is left.
uint64_t syntax_hardware_hash(const Syntax *syntax, const Names *names, const SyntaxNode *item);
