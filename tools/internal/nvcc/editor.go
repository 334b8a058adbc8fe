package nvcc

import "slices"

// SplitCopts separates the copts that nvcc would give the preprocessor and the host compiler, in gcc's
// spelling, from its own. It is for tools that parse a source without nvcc.
func SplitCopts(copts []string) (host, own []string, err error) {
	sorted, err := sortOptions(copts)
	return slices.Concat(sorted.host, sorted.preprocess), sorted.nvcc, err
}
