#define WIDTH 8
#define UNIT "../pairs/unit.h"
#include "simd/target.h"
