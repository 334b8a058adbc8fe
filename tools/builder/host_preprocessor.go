package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
)

// gcc copies its flags, even those of a response file, into one environment string, which Linux limits to
// 128 KiB. With quotes they may double in size. A file that only its preprocessor reads has no limit.
const longGCCCommand = 60_000

// withHostPreprocessor gives use the command by which nvcc's host compiler preprocesses with args, however many they are.
func withHostPreprocessor(hostCompiler string, args []string, use func(action.Command) error) error {
	if len(strings.Join(args, " ")) > longGCCCommand {
		// Not in the scratch directory, whose name may hold a comma.
		temp, err := os.MkdirTemp("", "preprocess")
		if err != nil {
			return err
		}
		defer os.RemoveAll(temp)
		direct, others := includes.PreprocessorFlags(args)
		file := filepath.Join(temp, "flags")
		if err := action.WriteResponseFile(file, direct); err != nil {
			return err
		}
		args = append(others, "-Wp,@"+file)
	}
	return use(action.Command{Tool: hostCompiler, Args: args, ResponseFile: true, Advise: nvcc.AdvisePreprocess})
}
