/* Stands in for Bazel's merger of reports, which needs Java rules. It keeps what gcov printed. */
#include <stdlib.h>
int main(void) { return system("find $COVERAGE_DIR -name '*.gcov*' -exec gzip -cdf {} + > $COVERAGE_OUTPUT_FILE"); }
