#define WIDTH 4
#define UNIT "../digits/unit.h"
#include "simd/target.h"
