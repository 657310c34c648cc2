#define WIDTH 8
#define UNIT "../digits/unit.h"
#include "simd/target.h"
