#define WIDTH 2
#define UNIT "../digits/unit.h"
#include "simd/target.h"
