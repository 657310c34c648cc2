#include "switches.h"

efp_loop_switches efp_switches;
