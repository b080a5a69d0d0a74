// combat-tokens for C++17: types over combat_tokens.h, with which misuse does not compile. MIT OR Apache-2.0.
//
// It needs no exceptions and no RTTI, and only `Arbiter::create` allocates. Each method is the C function of the same
// name, which combat_tokens.h documents. For the other C functions, `c()` gives any value as C knows it.
#pragma once

#include "combat_tokens/answers.hpp"
#include "combat_tokens/arbiter.hpp"
#include "combat_tokens/ask.hpp"
#include "combat_tokens/events.hpp"
#include "combat_tokens/handles.hpp"
#include "combat_tokens/rules.hpp"
#include "combat_tokens/squad.hpp"
#include "combat_tokens/view.hpp"
