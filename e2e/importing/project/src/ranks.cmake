file(WRITE ${OUT} "#define OWN_RANKS 2\n")
