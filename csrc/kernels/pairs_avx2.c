#define WIDTH 4
#define UNIT "../pairs/unit.h"
#include "simd/target.h"
