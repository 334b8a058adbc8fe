package nvcc

import "strings"

// adviseOnFrontEnd says how to give the flag that nvcc's own message suggests, and what that risks.
func adviseOnFrontEnd(messages string) string {
	if !strings.Contains(messages, "'--expt-relaxed-constexpr'") {
		return ""
	}
	return `mark that constexpr function __host__ __device__, or use the one in cuda::std. Or allow such calls with ` +
		`features = ["nvcc_relaxed_constexpr"], or --features=nvcc_relaxed_constexpr for the whole build. That has a risk: ` +
		`if the function calls one that is only for the host, nvcc drops that path from the kernel and reports nothing`
}
