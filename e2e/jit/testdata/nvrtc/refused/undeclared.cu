#include "nvrtc/unread.h"
