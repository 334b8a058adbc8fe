static_assert(LINES == 1, "the macro");
