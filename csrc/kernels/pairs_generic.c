#define WIDTH 2
#define UNIT "../pairs/unit.h"
#include "simd/target.h"
